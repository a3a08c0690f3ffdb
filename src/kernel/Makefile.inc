libinternal_la_SOURCES += \
	%D%/activity.c \
	%D%/activity.h \
	%D%/avx2.c \
	%D%/avx2_half.c \
	%D%/avx512.c \
	%D%/avx512_half.c \
	%D%/avx512_lanes.h \
	%D%/convolution.c \
	%D%/convolution.h \
	%D%/work_stealing.h \
	%D%/half.h \
	%D%/host_storage.c \
	%D%/indexing.h \
	%D%/work.h \
	%D%/kernel.c \
	%D%/kernel.h \
	%D%/layout.c \
	%D%/layout.h \
	%D%/neon.c \
	%D%/neon_half.c \
	%D%/weight.h \
	%D%/weight_cache.c \
	%D%/weight_cache.h \
	%D%/pages.h \
	%D%/reference.c \
	%D%/reference_half.c \
	%D%/sparse_layout.c \
	%D%/sparse_layout.h \
	%D%/storage.h \
	%D%/tuned.h \
	%D%/tuned_weights.h \
	%D%/tuned_convolve.h \
	%D%/tuned_dense.h \
	%D%/tuned_learn.h \
	%D%/tuned_list.h \
	%D%/tuned_pair.h \
	%D%/tuned_cache.h

EXTRA_DIST += tests/arm
