libinternal_la_SOURCES += \
	%D%/plot.h
