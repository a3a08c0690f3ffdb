libinternal_la_SOURCES += \
	%D%/analyse.h \
	%D%/measure.h \
	%D%/results.h \
	%D%/series.h
