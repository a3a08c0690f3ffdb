libinternal_la_SOURCES += \
	%D%/rule/bcm.c \
	%D%/rule/covariance.c \
	%D%/rule/cpca.c \
	%D%/rule/delta.c \
	%D%/rule/hebbian.c \
	%D%/rule/kohonen.c \
	%D%/rule/oja.c \
	%D%/rule/trace.c \
	%D%/rules.c \
	%D%/rules.h
pkginclude_HEADERS += include/pinwheel/rule.h
