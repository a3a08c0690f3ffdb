libinternal_la_SOURCES += \
	%D%/expr.h \
	%D%/timeline.h
