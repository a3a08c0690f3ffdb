libinternal_la_SOURCES += \
	%D%/combine.h \
	%D%/transfer.h
pkginclude_HEADERS += include/pinwheel/transfer.h
