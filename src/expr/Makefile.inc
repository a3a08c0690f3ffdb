libinternal_la_SOURCES += \
	%D%/expr.c \
	%D%/expr.h \
	%D%/functions.c \
	%D%/functions.h \
	%D%/rewrite.c \
	%D%/rewrite.h \
	%D%/timeline.c \
	%D%/timeline.h \
	%D%/words.c \
	%D%/words.h
