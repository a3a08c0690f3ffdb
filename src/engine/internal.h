/* The inside of the engine, for its own files. */
#ifndef PW_ENGINE_INTERNAL_H
#define PW_ENGINE_INTERNAL_H

#include "device/devices.h"
#include "engine/decomposition.h"
#include "engine/engine.h"
#include "engine/pruning.h"
#include "engine/response.h"
#include "engine/source_delays.h"
#include "engine/timeline.h"
#include "engine/twins.h"
#include "parallel/exchange.h"
#include "sheet/sheet.h"

/* Transfer functions at work: a sheet's, or those on a projection's input or output. */
typedef struct {
    PwSheet *sheet;          /* holds their state, and the values that go through; NULL if unused */
    int64_t *adapt_counters; /* the firing policy's, for each function */
    uint64_t noise_path;
    PwSheet *trial_start; /* on a measuring copy, the state that each trial starts from */
} PwTransferChain;

/* A sheet, with what the engine keeps for it. */
typedef struct {
    PwTransferChain chain;
    PwSheet *sheet; /* the chain's */
    const char *name;
    int first, end; /* the connections into it are first to end - 1 */
    PwTerm *terms;  /* their activities, in the order in which the sheet combines them */
    int *order;     /* each term's connection */
    int n_terms;
    uint8_t *receptive; /* NULL, or 0 where `input_mask` is */
    uint8_t *learners;  /* NULL, or 0 where either mask is */
    PwPruning pruning;
    PwFeed feed;
    PwHeldPattern held;     /* its `values` are NULL unless the input may repeat */
    PwActivity *repeatable; /* during a run: NULL, or the matrix to send while that is unchanged */

    GPtrArray *matrices; /* a pool of PwActivity; one that has no users is sent again */
    PwActivity *silence; /* all zeros: a connection's `last` before its first delivery */
} PwSheetInstance;

/* A projection's expressions, evaluated at the time of a delivery. */
typedef struct {
    double strength, parameters[PW_MAX_PARAMETERS];
} PwDelivery;

/* Draws for the rewiring at one time, which --load found in a recording. */
typedef struct {
    PwTime time;
    float *values; /* laid out like the weights */
} PwStoredDraws;

typedef struct {
    PwProjection *projection;
    PwAbilities can; /* the projection's, less what its masks, delays and functions rule out */
    PwFieldGeometry geometry; /* as it is now; its mapping may not be evaluated */
    int largest_half;         /* that there is a halo for */
    double n;                 /* `n_units`, for the learning rule */
    bool signals;             /* it modulates or teaches another projection */

    GQueue in_flight; /* of PwActivity, oldest first; the timeline has their times */
    PwActivity *last; /* the matrix last delivered, after any delays and input functions */

    PwTransferChain input, output; /* `input` is over the source cells that this rank holds */
    PwSourceDelays delays;

    PwResponseState state; /* see response.h */
    float *activity, *early_activity;
    PwDelivery delivery, early_delivery;
    float *modulation; /* NULL, or a factor for each unit */
    bool answered;     /* `activity` is what the weights, as they are now, give for `last` */
    bool paired;       /* and `early_activity` what they give for the next matrix in flight */
    /* NULL until a pruned response is paired. It marks the units that the pair was asked for, and
     * then, while the second response runs, those that are still missing. */
    uint8_t *paired_units;
    bool paired_in_part; /* `paired` holds for those units alone */
    bool known_in_part;  /* and from the next delivery on, `activity` does */
    PwCeilings ceilings;
    PwTwin twin;

    double rule[PW_MAX_RULE_VALUES]; /* from pw_eval_learning, while it learns */
    uint8_t *changed; /* in the first connection of a group: the units to normalise */

    double pruned_below;
    int64_t rewirings;    /* the number of the last interval that ended in one */
    GArray *stored_draws; /* of PwStoredDraws */
} PwConnection;

struct PwEngine {
    PwModel *model;
    PwComm *comm;
    PwEngineOptions options;
    int threads_granted;
    const PwEngine *original; /* NULL, or the engine whose partition and backends this copy uses */
    PwLocalPartition *local;
    PwBackend host, device_backend;
    PwDevices *devices; /* or NULL */
    PwTime horizon;

    PwSheetInstance *sheets;
    PwConnection *connections;
    PwExchange *exchange; /* or NULL */
    PwActivity **sending; /* for each sheet */

    PwTimeline *timeline;
    PwTime now;
    PwTime copied_at; /* a copy's `now` is the time within its trial, and this is its model's */
    PwEvalContext *context;
    size_t next_change;
    bool plastic;
    bool has_learned; /* it has run while plastic, since its trial started */

    /* Of the run under way. */
    PwTime until;
    PwTime must_reach; /* a run that is asked to stop goes on to here; see response.h */
    int stop_at_input; /* -1, or the sheet of pw_engine_run_to_input */
    GError *failure;   /* this rank's first */
    bool broken;
};

/* Where to report an error. A rank that fails goes on with the others until they all know, so only
 * its first error is kept. */
static inline GError **pw_engine_errors(PwEngine *engine) {
    return engine->failure ? NULL : &engine->failure;
}

/* Keeps `error` in the same way, prefixed as in "sheet V1 at time 3.2: ". It may be NULL. */
void pw_engine_record_error(PwEngine *engine, GError *error, const char *what, const char *name);
void pw_connection_record_error(PwEngine *engine, int index, GError *error);
/* If any rank has failed, gives all ranks that error and marks the engine broken. Collective. */
bool pw_engine_agree(PwEngine *engine, GError **error);
/* Refuses a broken engine. */
bool pw_engine_check_usable(const PwEngine *engine, GError **error);

/* Sets the `t` that expressions read. On a measuring copy it stands still. */
static inline void pw_engine_set_t(PwEngine *engine, PwTime time) {
    if (!engine->original)
        engine->context->t = pw_time_to_double(time);
}

/* The time whose parameters apply. */
static inline PwTime pw_engine_model_time(const PwEngine *engine) {
    return engine->original ? engine->copied_at : engine->now;
}

/* The next time that the schedule changes something, or PW_TIME_NEVER. */
static inline PwTime pw_engine_next_change(const PwEngine *engine) {
    bool more = !engine->original && engine->next_change < engine->model->n_changes;
    return more ? engine->model->change_times[engine->next_change] : PW_TIME_NEVER;
}

static inline const PwProjectionSpec *pw_connection_spec(const PwEngine *engine, int index) {
    return &engine->model->projections[index];
}

static inline void pw_release_matrix(PwActivity **slot) {
    if (*slot)
        (*slot)->users--;
    *slot = NULL;
}

/* Makes a slot a user of that matrix, in place of any that it had. */
static inline void pw_hold_matrix(PwActivity **slot, PwActivity *matrix) {
    matrix->users++;
    pw_release_matrix(slot);
    *slot = matrix;
}

/* How many units of its destination this rank has. */
static inline size_t pw_connection_units(const PwEngine *engine, int index) {
    return engine->sheets[pw_connection_spec(engine, index)->to].sheet->count;
}

/* About how many weights each unit reads for the matrix last delivered. */
static inline double pw_connection_cost(const PwConnection *connection) {
    return connection->n * connection->last->count /
           (double)MAX(pw_rect_cells(connection->last->window), 1);
}

/* Whether each projection's weights are on the host of the rank that has their units. */
static inline bool pw_engine_has_weights_at_hand(const PwEngine *engine) {
    return !engine->devices &&
           (engine->options.placement != PW_PLACEMENT_WHOLE || pw_comm_size(engine->comm) == 1);
}

/* ---- backends.c ---- */

bool pw_engine_open_backends(PwEngine *engine, const PwEngineOptions *options, GError **error);
const PwBackend *pw_engine_backend(const PwEngine *engine, const PwProjectionPlan *plan);
/* Refuses a model that would not fit in the memory of the host or of a device. Collective. */
bool pw_engine_check_memory(PwEngine *engine, const PwDecomposition *decomposition, GError **error);

/* ---- transfer_chain.c ---- */

/* `original` is the same chain of the engine that this one copies, or NULL. */
bool pw_chain_build(PwEngine *engine, PwTransferChain *chain, const PwFrame *frame,
                    const PwRegion *units, const PwTransferSpec *specs, int count,
                    const PwTransferChain *original, GError **error);
void pw_chain_clear(PwTransferChain *chain);
/* Evaluates the functions' numbers, noise and patterns for now, and adapts those that are due by
 * the firing policy of `sheet`. */
void pw_chain_prepare(PwEngine *engine, PwTransferChain *chain, const PwTransferSpec *specs,
                      int sheet);
/* Sets fast state afresh, and learned state to what it was when the last plastic trial ended. */
void pw_chain_start_trial(const PwEngine *engine, PwTransferChain *chain);

/* ---- sheet_instance.c ---- */

bool pw_sheet_instance_build(PwEngine *engine, int index, GError **error);
void pw_sheet_instance_clear(PwSheetInstance *instance);
/* A matrix from the pool, with any contents. */
PwActivity *pw_sheet_instance_unused_matrix(PwEngine *engine, int index);
/* The same for a caller who will set `count` of its cells: unless that is all, it is zeroed. */
PwActivity *pw_sheet_instance_blank_matrix(PwEngine *engine, int index, size_t count);
/* A matrix from that pool with the activity of `cells`, which are of that sheet, and 0 elsewhere.
 */
PwActivity *pw_sheet_instance_matrix_of(PwEngine *engine, int index, const PwSheet *cells);
/* The matrix to send after an activation. */
PwActivity *pw_sheet_instance_output(PwEngine *engine, int index);
void pw_sheet_instance_draw_mask(PwEngine *engine, int index);
static inline bool pw_input_mask_varies(const PwSheetSpec *spec) {
    return spec->input_mask && pw_pattern_varies(spec->input_mask);
}
/* Draws it again if it varies with time. */
void pw_sheet_instance_update_mask(PwEngine *engine, int index);
/* Gets the transfer functions and the terms ready for an activation. */
void pw_sheet_instance_prepare(PwEngine *engine, int index);
void pw_sheet_instance_activate(PwEngine *engine, int index);

/* ---- connection.c ---- */

bool pw_connection_build(PwEngine *engine, const PwDecomposition *decomposition, int index,
                         GError **error);
void pw_connection_clear(PwConnection *connection);
/* Puts it at rest: nothing in flight, nothing delivered, and its functions as a trial starts them.
 */
void pw_connection_reset(PwEngine *engine, int index);
void pw_connection_send(PwEngine *engine, int index, PwActivity *matrix);
/* Forgets what is in flight. */
void pw_connection_drop(PwConnection *connection);
/* Frees the stored draws up to and including that time. */
void pw_connection_forget_draws(PwConnection *connection, PwTime until);
/* Makes `last` from the oldest matrix in flight. */
void pw_connection_receive(PwEngine *engine, int index);
/* Applies the input mask and the output functions to a response that has been computed. */
void pw_connection_filter_output(PwEngine *engine, int index);

/* ---- learning.c ---- */

/* Learns, normalises and rewires the projections into each sheet whose turn it is to learn, either
 * before it activates or after. */
void pw_engine_learn(PwEngine *engine, bool first);
/* Its steps. */
void pw_connection_start_learn(PwEngine *engine, int index);
void pw_connection_finish_learn(PwEngine *engine, int index);
void pw_engine_normalise_and_rewire(PwEngine *engine, int sheet);
/* Normalises a sheet's groups, for all units or those that have just learnt. */
void pw_engine_normalise(PwEngine *engine, int sheet, bool all);

/* ---- superstep.c ---- */

void pw_superstep(PwEngine *engine, PwTime now);
/* Makes every response CURRENT. */
void pw_engine_compute_deferred(PwEngine *engine);

/* ---- schedule.c ---- */

/* Evaluates the parameters at that time, and applies their radii, masks and settling. */
void pw_engine_apply_parameters(PwEngine *engine, PwTime time);
/* Applies each scheduled change up to and including that time. */
void pw_engine_follow_schedule(PwEngine *engine, PwTime time);

#endif
