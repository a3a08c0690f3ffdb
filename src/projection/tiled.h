/* The inside of the tiled projection, for its own files. */
#ifndef PW_PROJECTION_TILED_H
#define PW_PROJECTION_TILED_H

#include "projection/projection.h"

typedef struct {
    PwProjection base;
    PwProjectionPlan plan;
    PwRegion units;
    size_t count;
    PwFootprint footprint;
    double n;
    PwUnitValues values;

    PwWeightStorage *storage;
    float *shared_weights; /* [side][side]: every unit's weights, while the layout is uniform */
    bool negative;         /* a weight may be */
    uint64_t lines_read;   /* by storage that it had before this one */

    PwActivity *wrapped; /* a periodic projection's source, with its edges repeated */
    PwUpdate *updates;   /* for each tile */
    uint32_t *learners;  /* room to list every tile */

    /* What a formula has worked out for each unit, for the learning under way. */
    double *coefficients[PW_N_COEFFICIENTS]; /* if it is affine; NULL for a term that it lacks */
    uint8_t *changing;                       /* if not: 0 where the change is known to be 0 */

    /* What is under way. */
    PwActivationRequest activation;
    PwResponseWork response_work;
    PwLearningWork learning_work;
    bool waiting; /* for the storage */
    GError *failure;
} PwTiledProjection;

static inline int pw_tiled_side(const PwTiledProjection *tiled) {
    return 2 * tiled->footprint.half + 1;
}

/* The source as the storage must see it. */
PwActivity *pw_tiled_source(PwTiledProjection *tiled, PwActivity *source);
/* Ends what is under way, and reports how it went. */
bool pw_tiled_wait(PwTiledProjection *tiled, GError **error);

/* ---- tiled_access.c: going through the weights on the host ---- */

/* One thread's room: a tile's lines, and two arrays as long as a field or a tile's lines. */
typedef struct {
    float *lines, *first, *second;
    uint8_t *marks;
    bool negative; /* whether it has written such a weight */
} PwScratch;

typedef bool (*PwTileVisitor)(const PwTiledProjection *tiled, uint32_t tile, PwScratch *scratch,
                              void *data, GError **error);

/* Visits tiles `first` to `end` - 1 on all threads. Reports the failure of the earliest. Sets
 * *negative, unless that is NULL, if any scratch says so. */
bool pw_tiled_for_each_tile(const PwTiledProjection *tiled, uint32_t first, uint32_t end,
                            PwTileVisitor visit, void *data, bool *negative, GError **error);

/* Move one lane's field between a tile's lines and a row-major array over `box`. */
void pw_tiled_put_field(const PwTiledProjection *tiled, const PwTile *tile, int lane, PwRect box,
                        const float *from, PwScratch *scratch);
void pw_tiled_get_field(const PwTiledProjection *tiled, const PwTile *tile, int lane,
                        const float *lines, PwRect box, float *to);
/* One lane's sources and weights, packed in raster order, in the scratch's first and second arrays.
 * Returns how many there are. */
size_t pw_tiled_gather_field(const PwTile *tile, int lane, const PwActivity *source, float scale,
                             PwScratch *scratch);
/* Flushes those lanes of the scratch's lines, rounds them to the precision, and records their sums.
 * Fails if one is not finite. */
bool pw_tiled_update_sums(const PwTiledProjection *tiled, const PwTile *tile, uint16_t lanes,
                          PwScratch *scratch, GError **error);

/* ---- tiled_ceilings.c ---- */

void pw_tiled_raise_ceilings(const PwProjection *base, const PwActivity *before,
                             const PwActivity *after, float strength, float *ceilings);

/* ---- tiled_draw.c ---- */

/* Makes the first storage, and fills it. */
bool pw_tiled_draw(PwTiledProjection *tiled, GError **error);

/* A shared kernel is normalised whole, and not again where the sheet's edge crops it. */
void pw_tiled_normalise_shared(PwTiledProjection *tiled);

/* ---- tiled_weights.c ---- */

void pw_tiled_release_storage(PwTiledProjection *tiled);
/* Gives every unit weights that it shares with no other unit, and with no clone. */
bool pw_tiled_make_private(PwTiledProjection *tiled, GError **error);
bool pw_tiled_read(const PwProjection *base, PwRect units, float *weights, GError **error);
bool pw_tiled_write(PwProjection *base, PwRect units, const float *weights, GError **error);
bool pw_tiled_write_shared(PwProjection *base, const float *shared_weights, GError **error);
bool pw_tiled_resize(PwProjection *base, const PwFieldGeometry *geometry, GError **error);
bool pw_tiled_edit(PwProjection *base, PwFieldEditor editor, const void *data, GError **error);
/* Empty storage for the footprint as it is. */
PwWeightStorage *pw_tiled_new_storage(const PwTiledProjection *tiled, bool uniform, GError **error);
/* Fills uniform storage from the shared weights. */
bool pw_tiled_repeat_shared(PwTiledProjection *tiled, GError **error);

/* ---- tiled_learn.c ---- */

void pw_tiled_start_learn(PwProjection *base, const PwLearningRequest *request);
bool pw_tiled_finish_learn(PwProjection *base, GError **error);
void pw_tiled_add_sums(const PwProjection *base, PwUnitList list, double *sums);
void pw_tiled_divide(PwProjection *base, PwUnitList list, const double *divisors);

/* ---- tiled_formula.c: only for a plan that has a formula ---- */

/* Gives the variables their first values, or those of `original` unless that is NULL. */
bool pw_tiled_formula_create(PwTiledProjection *tiled, const PwTiledProjection *original,
                             GError **error);
void pw_tiled_formula_clear(PwTiledProjection *tiled);
/* The steps of learning, in order. One of `change` and `update` serves each unit that learns;
 * `update` takes the field as pw_tiled_gather_field leaves it. */
bool pw_tiled_formula_begin(PwTiledProjection *tiled, const PwLearningRequest *request,
                            GError **error);
PwChange pw_tiled_formula_change(const PwTiledProjection *tiled, size_t unit);
void pw_tiled_formula_update(const PwTiledProjection *tiled, size_t unit, PwLearner learner,
                             PwScratch *scratch, size_t count);
void pw_tiled_formula_adapt(const PwTiledProjection *tiled, const PwLearningRequest *request);
/* Fails if a result was not finite. */
bool pw_tiled_formula_check(const PwTiledProjection *tiled, GError **error);

#endif
