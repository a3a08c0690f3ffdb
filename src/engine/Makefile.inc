libinternal_la_SOURCES += \
	%D%/engine.h \
	%D%/forecast.h \
	%D%/options.h \
	%D%/state.h
