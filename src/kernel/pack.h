/* While a sheet settles, nearly the same sources are active at every step, and their lines lie in
 * short runs all over the weights. Copied end to end once, they can be streamed at the later steps,
 * with no lists to build and far less room in the cache. A source that has fallen silent adds
 * nothing to a chain, and one that has woken since is read from the weights in its turn, so a pack
 * never changes a bit of the results. */
#ifndef PW_KERNEL_PACK_H
#define PW_KERNEL_PACK_H

#include "kernel/activity.h"
#include "kernel/layout.h"
#include "kernel/pages.h"

/* A pack has room for one line in this many. Tiles that do not fit go without. */
#define PW_PACK_SHARE 4
/* With fewer lines than this, those that settling reads stay in the cache as they lie. */
#define PW_LEAST_LINES_TO_PACK 400000
#define PW_MOST_WOKEN 512
/* The start of a tile that is not in the pack, and the cell that ends one that is. */
#define PW_NOT_PACKED UINT32_MAX

typedef enum {
    PW_PACK_IDLE,
    PW_PACK_FILL, /* copy the lines of the active sources */
    PW_PACK_USE,
    PW_PACK_THIN, /* use them, and drop those of silent sources on the way */
} PwPackStep;

typedef struct {
    PwPackStep step; /* for the response under way */
    uint32_t room;
    float *lines;
    uint32_t *cells;  /* for each line: its source's place in the dense matrix */
    uint32_t *starts; /* for each tile */
    /* The active sources that are not packed, in raster order, and for each row of the window and
     * one more, how many come before it. */
    PwCell woken[PW_MOST_WOKEN];
    uint32_t *woken_before;

    uint64_t *bits; /* as in an index: the packed sources, or while idle the last ones active */
    uint32_t count, uses, pause;
    /* While packs keep proving useful, one is made without waiting for a second, similar source. */
    int hope;
    bool hopeful; /* this one was */
    PwPages pages;
} PwPack;

/* For sources that have this one's window. NULL if there is no memory, which only costs time. */
PwPack *pw_pack_new(const PwLayout *layout, const PwActivity *source);
void pw_pack_free(PwPack *pack);

/* Chooses the step for a response to this source. */
void pw_pack_plan(PwPack *pack, const PwActivity *source);
/* For when the weights have changed. */
void pw_pack_discard(PwPack *pack);

#endif
