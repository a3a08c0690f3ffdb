bin_PROGRAMS += pinwheel
pinwheel_SOURCES = \
	%D%/cli.h \
	%D%/console.c \
	%D%/inspect.c \
	%D%/main.c \
	%D%/maps.c \
	%D%/options.c \
	%D%/run.c \
	%D%/signals.c \
	%D%/values.c
pinwheel_LDADD = libpinwheel.la $(DEPS_LIBS) -lm

dist_man1_MANS = doc/pinwheel.1

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/completion/pinwheel
