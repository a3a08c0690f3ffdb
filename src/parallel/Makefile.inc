libinternal_la_SOURCES += \
	%D%/exchange.c \
	%D%/exchange.h \
	%D%/partition.c \
	%D%/partition.h \
	%D%/proxy.c \
	%D%/proxy.h \
	%D%/threads.c \
	%D%/threads.h
