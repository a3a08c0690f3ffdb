/* How a model is divided among some number of ranks, worked out without building it.
 * The engine is built from this, and `check` forecasts memory and traffic from it. */
#ifndef PW_ENGINE_DECOMPOSITION_H
#define PW_ENGINE_DECOMPOSITION_H

#include "engine/eval_context.h"
#include "engine/forecast.h"
#include "engine/timing_analysis.h"
#include "projection/projection.h"

typedef struct {
    const PwModel *model;
    int ranks;
    PwPlacement placement;
    PwEvalContext *start;
    PwTimingAnalysis *timing;
    PwPartition *partitions; /* of each sheet */
    PwProjectionPlan *plans; /* without their backends */
    bool *becomes_plastic;   /* for each projection: at the start, or perhaps later */
    double *shares_kept;     /* of each projection's lines; 1 unless it is sparse */
    int *owners;             /* of each projection, under `whole` */
} PwDecomposition;

PwDecomposition *pw_decomposition_new(const PwModel *model, int ranks, PwPlacement placement,
                                      GError **error);
void pw_decomposition_free(PwDecomposition *decomposition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwDecomposition, pw_decomposition_free)

/* One rank's part. */
typedef struct {
    int rank, n_sheets, n_projections;
    /* For each sheet. This rank computes its `units`, and writes its `owned` ones to files; those
     * differ only under `whole` placement. `held` is its units and the halo that its fields read.
     */
    PwRegion *units, *owned, *held;
    /* For each sheet: the box round what it holds, but for the cells that only periodic fields
     * read. Those may lie on the far side of the sheet, and a box round them too would be all of
     * it. */
    PwRect *windows;
    /* For each projection: the units whose weights it has. */
    PwRegion *weights;
    PwConnectionCounts *counts;
} PwLocalPartition;

PwLocalPartition *pw_local_partition_new(const PwDecomposition *decomposition, int rank,
                                         GError **error);
void pw_local_partition_free(PwLocalPartition *local);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLocalPartition, pw_local_partition_free)

/* ---- forecast.c ---- */

/* What a process takes with the smallest of models. */
uint64_t pw_program_bytes(int ranks);

/* What one projection's weights take. */
typedef struct {
    uint64_t bytes;
    uint64_t unused_bytes; /* addresses that sparse weights reserve beside those */
    uint64_t cache_bytes;  /* for the weight cache, if they are on the host */
    bool uniform;          /* its units share one set of weights for the whole run */
} PwWeightForecast;

PwWeightForecast pw_forecast_weights(const PwDecomposition *decomposition,
                                     const PwLocalPartition *local, int index);
PwRankForecast pw_forecast_rank(const PwDecomposition *decomposition,
                                const PwLocalPartition *local);

#endif
