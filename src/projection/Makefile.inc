libinternal_la_SOURCES += \
	%D%/rules.h
pkginclude_HEADERS += include/pinwheel/rule.h
