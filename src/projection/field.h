/* The inside of the field projection, for its own files. */
#ifndef PW_PROJECTION_FIELD_H
#define PW_PROJECTION_FIELD_H

#include "projection/projection.h"

typedef struct {
    PwProjection base;
    PwProjectionPlan plan;
    PwRegion units;
    size_t count;
    PwFootprint footprint;
    double n;
    PwUnitValues values;

    PwStore *store;
    float *kernel;       /* [side][side]: every unit's weights, while the layout is uniform */
    bool negative;       /* a weight may be */
    uint64_t lines_read; /* by stores that it had before this one */

    PwActivity *wrapped; /* a periodic projection's source, with its edges repeated */
    PwUpdate *updates;   /* for each tile */
    uint32_t *learners;  /* room to list every tile */

    /* What is under way. */
    PwActivation activation;
    PwRespondJob respond_job;
    PwLearnJob learn_job;
    bool waiting; /* for the store */
    GError *failure;
} PwField;

static inline int pw_field_side(const PwField *field) {
    return 2 * field->footprint.half + 1;
}

/* The source as the store must see it. */
const PwActivity *pw_field_source(PwField *field, const PwActivity *source);
/* Ends what is under way, and reports how it went. */
bool pw_field_wait(PwField *field, GError **error);

/* ---- field_tiles.c: going through the weights on the host ---- */

/* One thread's room: a tile's lines, and two arrays as long as a field or a tile's lines. */
typedef struct {
    float *lines, *first, *second;
    uint8_t *marks;
    bool negative; /* whether it has written such a weight */
} PwBench;

typedef bool (*PwTileVisitor)(const PwField *field, uint32_t tile, PwBench *bench, void *data,
                              GError **error);

/* Visits tiles `first` to `end` - 1 on all threads. Reports the failure of the earliest. Sets
 * *negative, unless that is NULL, if any bench says so. */
bool pw_field_visit(const PwField *field, uint32_t first, uint32_t end, PwTileVisitor visit,
                    void *data, bool *negative, GError **error);

/* Move one lane's field between a tile's lines and a row-major array over `box`. */
void pw_field_put(const PwField *field, const PwTile *tile, int lane, PwRect box, const float *from,
                  PwBench *bench);
void pw_field_take(const PwField *field, const PwTile *tile, int lane, const float *lines,
                   PwRect box, float *to);
/* One lane's sources and weights, packed in raster order, in the bench's first and second arrays.
 * Returns how many there are. */
size_t pw_field_pack(const PwTile *tile, int lane, const PwActivity *source, float scale,
                     PwBench *bench);
/* Flushes those lanes of the bench's lines, and records their sums. Fails if one is not finite. */
bool pw_field_sum(const PwField *field, const PwTile *tile, uint16_t lanes, PwBench *bench,
                  GError **error);

/* ---- field_draw.c ---- */

/* Makes the first store, and fills it. */
bool pw_field_draw(PwField *field, GError **error);

/* A shared kernel is normalised whole, and not again where the sheet's edge crops it. */
void pw_field_normalise_kernel(PwField *field);

/* ---- field_weights.c ---- */

void pw_field_release_store(PwField *field);
/* Gives every unit weights that it shares with no other unit, and with no clone. */
bool pw_field_own(PwField *field, GError **error);
bool pw_field_read(const PwProjection *base, PwRect units, float *weights, GError **error);
bool pw_field_write(PwProjection *base, PwRect units, const float *weights, GError **error);
bool pw_field_write_kernel(PwProjection *base, const float *kernel, GError **error);
bool pw_field_shrink(PwProjection *base, int half, GError **error);
/* An empty store for the footprint as it is. */
PwStore *pw_field_new_store(const PwField *field, bool uniform, GError **error);
/* Fills a uniform store from the kernel. */
bool pw_field_repeat_kernel(PwField *field, GError **error);

/* ---- field_learn.c ---- */

void pw_field_start_learn(PwProjection *base, const PwLesson *lesson);
bool pw_field_finish_learn(PwProjection *base, GError **error);
void pw_field_add_sums(const PwProjection *base, PwUnitList list, double *sums);
void pw_field_divide(PwProjection *base, PwUnitList list, const double *divisors);

#endif
