/* Memory for lines. It is aligned to them, starts as zeros, and is placed near the thread that
 * first writes it. A response hops between thousands of small pages, so it asks for huge ones. */
#ifndef PW_KERNEL_PAGES_H
#define PW_KERNEL_PAGES_H

#include "core/linux.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *start; /* NULL if there was no memory */
    size_t bytes;
} PwPages;

/* The system gives a huge page only to a whole, aligned one's worth of addresses. So the memory
 * starts on such a boundary, and ends on one if it would fill half of its last huge page. */
static inline PwPages pw_pages_new(size_t bytes) {
    const size_t huge = 2 << 20, small = (size_t)sysconf(_SC_PAGESIZE);
    const size_t unit = bytes % huge >= huge / 2 ? huge : small, size = (bytes / unit + 1) * unit;
    /* Sparse weights may reserve more addresses than the machine has memory. */
    char *mapped = mmap(NULL, size + huge, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return (PwPages){0};
    const size_t before = -(uintptr_t)mapped % huge;
    if (before)
        munmap(mapped, before);
    munmap(mapped + before + size, huge - before);
    pw_os_prefer_huge_pages(mapped + before, size);
    return (PwPages){mapped + before, size};
}

static inline void pw_pages_free(PwPages pages) {
    if (pages.start)
        munmap(pages.start, pages.bytes);
}

#endif
