libinternal_la_SOURCES += \
	%D%/partition.h \
	%D%/threads.c \
	%D%/threads.h
