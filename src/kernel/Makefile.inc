libinternal_la_SOURCES += \
	%D%/activity.c \
	%D%/activity.h \
	%D%/avx2.c \
	%D%/avx512.c \
	%D%/avx512_lanes.h \
	%D%/convolution.c \
	%D%/convolution.h \
	%D%/deal.h \
	%D%/host_store.c \
	%D%/job.h \
	%D%/kernel.c \
	%D%/kernel.h \
	%D%/layout.c \
	%D%/layout.h \
	%D%/pack.c \
	%D%/pack.h \
	%D%/pages.h \
	%D%/reference.c \
	%D%/store.h \
	%D%/tuned.h \
	%D%/tuned_convolve.h \
	%D%/tuned_pack.h
