libinternal_la_SOURCES += \
	%D%/attribute.c \
	%D%/checksum.c \
	%D%/dims.c \
	%D%/file.c \
	%D%/internal.h \
	%D%/parts.h \
	%D%/read.c \
	%D%/staged.c \
	%D%/staged.h \
	%D%/store.h \
	%D%/write.c

check_PROGRAMS += tests/store/store
TESTS += tests/store/store
tests_store_store_SOURCES = tests/store/scratch.h tests/store/staged.c tests/store/store.c
tests_store_store_LDADD = $(TEST_LIBS)

libinternal_la_SOURCES += \
	%D%/image.c \
	%D%/image.h \
	%D%/image_codec.h \
	%D%/image_tiff.c

check_PROGRAMS += tests/image/image
TESTS += tests/image/image
tests_image_image_SOURCES = tests/image/test_image.c
tests_image_image_LDADD = $(TEST_LIBS)
