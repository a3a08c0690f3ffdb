/* The inner loops, once for each instruction set. All but `blas` give the same bits. */
#ifndef PW_KERNEL_KERNEL_H
#define PW_KERNEL_KERNEL_H

#include "kernel/convolution.h"
#include "kernel/weight_cache.h"
#include "kernel/work.h"
#include "kernel/work_stealing.h"

/* A kernel lists about this many (line, source value) pairs before it sums them. */
#define PW_BATCH 4096

/* Where scattered lines are prefetched to. On Intel's cores L2 can wait for many more at once than
 * L1 can; on AMD's, L1 is the quicker. */
typedef enum { PW_FETCH_TO_L2, PW_FETCH_TO_L1, PW_FETCH_NONE } PwFetch;

/* What is known of the weights of a tile's connections. Mixed ones may be 0 or negative. */
enum { PW_SIGNS_UNKNOWN, PW_SIGNS_POSITIVE, PW_SIGNS_MIXED };

/* One thread's part in a piece of work. Its lists have room for pw_list_room entries. */
typedef struct {
    PwWorkQueue queue;
    uint32_t *lines;
    float *values;
    uint64_t *lines_read; /* a count to add to */
    PwWeightCache *cache; /* or NULL; a kernel may ignore it */
    uint8_t *signs;       /* for each tile; an `add` that reads them must keep them true */
    bool in_l2;           /* the lines are probably in L2 already */
    PwFetch fetch;
} PwWorker;

static inline size_t pw_list_room(const PwLayout *layout) {
    return (size_t)PW_BATCH + 2 * ((size_t)layout->most_lines + 2 * (size_t)PW_OVERRUN);
}

typedef struct PwKernel {
    const char *name;
    bool (*available)(void);
    void (*index)(PwActivity *activity);
    void (*list)(PwActivity *activity); /* once it is indexed */
    /* `weights` is every line of the layout. The source is listed, unless the kernel `reads_dense`
     * and it is dense. */
    void (*dot)(const PwLayout *layout, const void *weights, const PwResponseWork *work,
                const PwWorker *worker);
    /* As `dot`, for two sources in one pass through the weights. The two have one index, which may
     * list cells that are 0 in either. May be NULL. */
    void (*dot_pair)(const PwLayout *layout, const void *weights, const PwResponseWork pair[2],
                     const PwWorker *worker);
    /* As `dot`, for a layout with patches, once the convolution has taken the source. May be NULL.
     */
    void (*convolve)(const PwLayout *layout, const PwConvolution *convolution,
                     const PwResponseWork *work, const PwWorker *worker);
    /* The part of the learning that is `added`, from a listed source. It comes before `rewrite`,
     * and may leave anything in the other lanes' results. */
    void (*add)(const PwLayout *layout, void *weights, const PwLearningWork *work,
                const PwWorker *worker);
    /* In these two, `lines` is the tile's own. This one gives squared distances. */
    void (*distance)(const PwTile *tile, const void *lines, const PwActivity *source,
                     const float scale[PW_LANES], float sums[PW_LANES]);
    /* With no source, x is 0. */
    void (*rewrite)(const PwTile *tile, void *lines, const PwActivity *source, bool squares,
                    PwUpdate *update);
    /* The same kernel for stored weights that are PwHalf, where this one's are floats. It need not
     * have `convolve`, which reads no stored weights. */
    const struct PwKernel *half;
    bool caches;      /* `dot` uses the worker's weight cache */
    bool reads_dense; /* without a cache, `dot` and `convolve` need no list of a dense source */
    bool blas;        /* the dot product of a fully connected projection goes to the library */
    int chains;       /* the rows of a patch that `convolve` takes at a time */
    PwFetch fetch;
} PwKernel;

static inline void pw_kernel_ensure_listed(const PwKernel *kernel, PwActivity *activity) {
    if (!activity->listed)
        kernel->list(activity);
}

extern const PwKernel pw_kernel_reference, pw_kernel_avx2, pw_kernel_avx512, pw_kernel_neon;
extern const PwKernel pw_kernel_reference_half, pw_kernel_avx2_half, pw_kernel_avx512_half;

/* By name; NULL or "auto" gives the fastest. Refuses one that this CPU lacks. */
bool pw_kernel_choose(const char *name, PwKernel *kernel, GError **error);

#endif
