libinternal_la_SOURCES += \
	%D%/assets.h \
	%D%/pattern.h
