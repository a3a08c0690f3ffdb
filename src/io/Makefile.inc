libinternal_la_SOURCES += \
	%D%/digest.h \
	%D%/inspect.h \
	%D%/job.h \
	%D%/report.h \
	%D%/trace.h
