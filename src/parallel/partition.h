/* Which rank has which units. */
#ifndef PW_PARALLEL_PARTITION_H
#define PW_PARALLEL_PARTITION_H

#include "core/frame.h"

typedef enum {
    PW_PLACEMENT_SPLIT, /* sheets are cut into blocks, and projections with them */
    PW_PLACEMENT_WHOLE, /* every rank has every sheet, and each projection lives on one */
} PwPlacement;

/* Appends the blocks of one rank of `ranks` under `split`, which may be none. */
void pw_partition_blocks(const PwFrame *frame, int ranks, int rank, PwRegion *blocks);

/* Adds to a set, as GINT_TO_POINTER, every rank that has a block which meets `rect`. */
void pw_partition_owners(const PwFrame *frame, int ranks, PwRect rect, GHashTable *owners);

/* Under `whole`: gives each of `count` items a rank, so that the ranks' costs come out even. */
void pw_partition_items(const double *costs, int count, int ranks, int *owners);

#endif
