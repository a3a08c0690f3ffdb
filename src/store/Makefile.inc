libinternal_la_SOURCES += \
	%D%/staged.h \
	%D%/store.h
