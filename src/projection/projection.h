/* A projection: some units' weights, and the rules that use and change them. It knows its two
 * frames, and nothing of sheets, time or ranks. Unless noted, arrays are over its units.
 *
 * Work has two phases, so that many projections can be under way at once. Between a start and its
 * finish, whatever the request points to stays, and nothing else is asked of that projection. */
#ifndef PW_PROJECTION_PROJECTION_H
#define PW_PROJECTION_PROJECTION_H

#include "formula/state.h"
#include "kernel/storage.h"
#include "pattern/pattern.h"
#include "projection/geometry.h"

typedef struct {
    PwActivity *source;
    float strength;
    const double *parameters; /* the response's */
    const float *modulation;  /* NULL, or a factor for each unit */
    /* NULL, or the units that matter. The others get their activity too, or else 0, and that only
     * where the response, before `strength`, is known not to be negative. */
    const uint8_t *wanted;
    bool keep; /* the others get their activity or are left as they are, whatever its sign */
    float *out;
    /* NULL, or a second source to answer in the same pass through the weights. This needs
     * `computes_in_parts`, weights on the host, and neither `modulation` nor `keep`. */
    PwActivity *next;
    float *next_out;
} PwActivationRequest;

typedef struct {
    PwActivity *source;
    const double *parameters; /* the rule's, or its formula's uniform values */
    const float *activity;
    const float *teaching; /* or NULL */
    const uint8_t *live;   /* NULL, or 0 for a unit that does not learn */
    uint8_t *changed;      /* comes as 1 for every active unit, and is set where weights change */
    uint64_t key; /* for rounding in half precision; it must differ from one learning to the next */
} PwLearningRequest;

/* What a projection keeps for each unit beside its weights. */
typedef struct {
    PwCell *centre;
    /* Normalising changes only this factor on the stored weights, so that learning need touch no
     * more than the weights from active sources. */
    float *scale;
    double *sum;            /* of the stored weights' sizes, or under L2 their squares */
    float *peak;            /* with `has_ceilings`: above 0, and no stored weight is larger */
    float *trace;           /* or NULL */
    PwFormulaState *memory; /* NULL, or the variables of a rule that is a formula */
} PwUnitValues;

typedef struct {
    const size_t *units;
    size_t count;
} PwUnitList;

/* One unit's field, to change in place. The arrays are row-major over `box`. */
typedef struct {
    size_t unit;          /* among the projection's units */
    uint64_t raster;      /* its index on the whole sheet */
    PwRect square, box;   /* in source cells: the square round the field, and that cropped */
    const uint8_t *shape; /* 0 where the field has no cell */
    float *weights;       /* stored */
    float scale;
} PwEditedField;

/* False if memory ran out. */
typedef bool (*PwFieldEditor)(const void *data, const PwEditedField *field);

typedef struct PwProjection PwProjection;

typedef struct {
    void (*start_activate)(PwProjection *projection, const PwActivationRequest *request);
    bool (*finish_activate)(PwProjection *projection, GError **error);
    /* A ceiling has the sign of `strength`, and is at least as large as a unit's activity. This
     * turns ceilings for one source into ceilings for another, and reads no weight. It needs
     * `has_ceilings`, and that no weight or source is negative. */
    void (*raise_ceilings)(const PwProjection *projection, const PwActivity *before,
                           const PwActivity *after, float strength, float *ceilings);
    void (*start_learn)(PwProjection *projection, const PwLearningRequest *request);
    /* Fails if a weight is no longer finite. */
    bool (*finish_learn)(PwProjection *projection, GError **error);

    /* One adds each field's effective sum, as PwUnitValues.sum counts it, to `sums`, and the other
     * divides each field by its divisor unless 0. Both arrays are over the list. Several threads
     * may call these at once, for different units. */
    void (*add_sums)(const PwProjection *projection, PwUnitList units, double *sums);
    void (*divide)(PwProjection *projection, PwUnitList units, const double *divisors);

    /* Stored weights, [rows][cols][side][side], of units within one of its rectangles. Writing
     * ignores cells outside a field, and makes those units' scales 1. */
    bool (*read)(const PwProjection *projection, PwRect units, float *weights, GError **error);
    bool (*write)(PwProjection *projection, PwRect units, const float *weights, GError **error);
    /* Replaces a shared projection's kernel. */
    bool (*write_shared)(PwProjection *projection, const float *shared_weights, GError **error);

    /* Gives every field the size of `geometry`, up to the plan's `largest_half`. New connections
     * start at 0. Normalises only shared weights. */
    bool (*resize)(PwProjection *projection, const PwFieldGeometry *geometry, GError **error);
    /* Calls `editor` for every unit, from several threads at once. */
    bool (*edit)(PwProjection *projection, PwFieldEditor editor, const void *data, GError **error);
    /* A projection that shares these weights until either of the two changes them. */
    PwProjection *(*clone)(PwProjection *projection, GError **error);
    /* What it holds now. The result changes with any other operation. */
    struct PwProjectionContents (*contents)(const PwProjection *projection);
    void (*free)(PwProjection *projection);
} PwProjectionOps;

typedef struct PwProjectionContents {
    const PwRegion *units; /* those whose weights are here */
    PwUnitValues values;
    const float *shared_weights; /* [side][side] if it is shared and here, else NULL */
    uint64_t weight_bytes, bytes_touched;
    bool negative; /* a weight may be */
} PwProjectionContents;

/* What a projection can do. The engine, the proxy and the measurements ask this, and never what
 * kind of projection it is. */
typedef struct {
    /* Its activity is strength times the sum of w x. It therefore honours `wanted`. */
    bool sums_weighted_inputs;
    bool computes_in_parts; /* it honours `keep`, and reads only the wanted units' own fields */
    bool has_ceilings;
    bool unpacks_to_matrix; /* each unit's weights, as `read` gives them, lie over the source */
    bool runs_on_devices;
    bool is_sparse; /* a weight of 0 stays 0, and every unit is normalised after learning */
    bool learns;    /* learning or normalising can change its weights */
} PwAbilities;

struct PwProjection {
    const PwProjectionOps *ops;
    PwAbilities can;
};

static inline void pw_projection_free(PwProjection *projection) {
    if (projection)
        projection->ops->free(projection);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwProjection, pw_projection_free)

/* Normalises the marked units, or all, over a group of projections that have the same units, and
 * each of which was made with that norm. */
void pw_normalise(PwProjection *const *group, size_t members, PwNorm norm, const uint8_t *marked,
                  int threads);

/* Gives the largest of the values that the holders of a sheet's units pass. */
typedef struct {
    double (*largest)(void *data, double value);
    void *data;
} PwMaxReduction;

typedef struct {
    const char *name;         /* static or interned */
    PwFieldGeometry geometry; /* its mapping and env are needed only while the projection is made */
    int largest_half;         /* that its fields may grow to, if that is more than the geometry's */
    bool shared;
    bool half_precision; /* stored weights are PwHalf; not for shared ones */
    bool sparse;
    double fraction;      /* of a sparse projection's connections that are there at first */
    uint64_t sparse_path; /* keys the draws that choose those */
    const PwResponseClass *response;
    const PwRuleClass *rule;  /* or NULL */
    const PwFormula *formula; /* of that rule, or NULL */
    PwNorm norm;
    PwMaxReduction largest; /* without a function, this projection has all of the sheet's units */
    const PwBackend *backend;

    /* Also needed only while it is made. */
    const PwPattern *weights;
    PwRandomKey draw;
    /* Whether learning is expected. If not, and all units start alike, they share their memory
     * until one changes. No result depends on it. */
    bool plastic;
    bool blank; /* weights that each unit has for itself stay 0 */
} PwProjectionPlan;

/* The plan's geometry, with fields as large as they will ever be. */
static inline PwFieldGeometry pw_plan_widest(const PwProjectionPlan *plan) {
    PwFieldGeometry widest = plan->geometry;
    if (plan->largest_half > widest.half) {
        widest.half = plan->largest_half;
        widest.row_margin = widest.col_margin = 0;
    }
    return widest;
}

/* Whether the rule is no sum of x, w and a constant, and so goes through each field on the host. */
static inline bool pw_plan_learns_by_field(const PwProjectionPlan *plan) {
    return plan->formula ? !plan->formula->affine : plan->rule && plan->rule->update;
}

/* Whether the units will share their memory at first. */
bool pw_plan_is_uniform(const PwProjectionPlan *plan);

/* A way of implementing projections. A new one is listed in factory.c. */
typedef struct {
    bool (*suits)(const PwProjectionPlan *plan); /* NULL suits every plan */
    PwAbilities (*abilities)(const PwProjectionPlan *plan);
    PwProjection *(*create)(const PwProjectionPlan *plan, const PwRegion *units, GError **error);
} PwProjectionKind;

/* What the projection will be able to do. This does not read the plan's backend. */
PwAbilities pw_plan_abilities(const PwProjectionPlan *plan);

/* The factory. It draws the weights, and does not normalise them unless they are shared. */
PwProjection *pw_projection_new(const PwProjectionPlan *plan, const PwRegion *units,
                                GError **error);

#endif
