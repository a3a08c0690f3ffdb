/* A field projection's learning and normalisation. */
#include "projection/tiled.h"

#include "core/threads.h"

#include <float.h>

/* A scale outside this range is multiplied into its weights, to keep both far from overflow. */
static const float LEAST_SCALE = 0x1p-16f, MOST_SCALE = 0x1p16f;

enum { ANY_UPDATE = 1, MAY_GO_NEGATIVE = 2 };

static inline bool learns_when_silent(const PwProjectionPlan *plan) {
    return plan->formula ? plan->formula->when_silent : plan->rule && plan->rule->when_silent;
}

static inline bool is_in_range(float scale) {
    return scale >= LEAST_SCALE && scale <= MOST_SCALE;
}

/* False for a unit that cannot learn now. */
static inline bool find_learner(const PwTiledProjection *tiled, const PwLearningRequest *request,
                                size_t unit, PwLearner *learner) {
    if ((request->activity[unit] == 0 && !learns_when_silent(&tiled->plan)) ||
        (request->live && !request->live[unit]))
        return false;
    *learner = (PwLearner){request->activity[unit], request->teaching ? request->teaching[unit] : 0,
                           tiled->n, tiled->values.trace ? tiled->values.trace + unit : NULL};
    return true;
}

/* The choice between adding and rewriting changes the rounding, so it rests on the unit alone. */
static int plan_lane(const PwTiledProjection *tiled, const PwLearningRequest *request, size_t unit,
                     const PwLearner *learner, PwUpdate *update, int lane) {
    const PwRuleClass *rule = tiled->plan.rule;
    PwChange change = tiled->plan.formula ? pw_tiled_formula_change(tiled, unit)
                      : rule              ? rule->change(request->parameters, learner)
                                          : (PwChange){0};
    float *scale = &tiled->values.scale[unit];
    bool changes = change.input != 0 || change.weight != 0 || change.constant != 0;
    bool in_range = is_in_range(*scale);
    if (!changes && in_range)
        return 0;
    /* It mostly is set, and writing it would take the line from other threads. */
    if (changes && !request->changed[unit])
        request->changed[unit] = 1;
    __builtin_prefetch(&tiled->values.sum[unit], 1); /* for record_sums */
    if (in_range && change.input > 0 && change.weight == 0 && change.constant == 0 &&
        tiled->plan.norm != PW_NORM_L2) {
        update->added |= (uint16_t)(1u << lane);
        update->input[lane] = pw_flush((float)(change.input / *scale));
        return ANY_UPDATE;
    }
    update->rewritten |= (uint16_t)(1u << lane);
    update->input[lane] = pw_flush((float)change.input);
    update->keep[lane] = pw_flush((float)((1 + change.weight) * *scale));
    update->constant[lane] = pw_flush((float)change.constant);
    *scale = 1;
    bool falls = change.input < 0 || change.weight < -1 || change.constant < 0;
    return ANY_UPDATE | (falls ? MAY_GO_NEGATIVE : 0);
}

/* Does what plan_lane would for all of a tile's units, where the rule is Hebb's and only adds.
 * Returns false, with nothing planned, for a tile that needs more. */
PW_WIDE static bool plan_hebbian(const PwTiledProjection *tiled, const PwLearningRequest *request,
                                 const PwTile *tile, double gain, PwUpdate *update) {
    const PwUnitRect place = tile->place;
    float y[PW_LANES] = {0}, scale[PW_LANES];
    for (int lane = 0; lane < PW_LANES; lane++)
        scale[lane] = 1;
    for (size_t row = 0, unit = place.unit; row < (size_t)place.rows;
         row++, unit += (size_t)place.stride)
        if (place.cols == PW_TILE_SIDE) {
            memcpy(y + row * PW_TILE_SIDE, request->activity + unit, sizeof(float[PW_TILE_SIDE]));
            memcpy(scale + row * PW_TILE_SIDE, tiled->values.scale + unit,
                   sizeof(float[PW_TILE_SIDE]));
        } else {
            for (size_t col = 0; col < (size_t)place.cols; col++) {
                y[row * PW_TILE_SIDE + col] = request->activity[unit + col];
                scale[row * PW_TILE_SIDE + col] = tiled->values.scale[unit + col];
            }
        }
    uint32_t active = 0, usual = 0;
#pragma omp simd reduction(| : active, usual)
    for (int lane = 0; lane < PW_LANES; lane++) {
        active |= y[lane] != 0 ? pw_lane_bits[lane] : 0;
        const int is_usual =
            (y[lane] > 0) & (scale[lane] >= LEAST_SCALE) & (scale[lane] <= MOST_SCALE);
        usual |= is_usual ? pw_lane_bits[lane] : 0;
    }
    if (request->live)
        active &= pw_tile_marks(tile, request->live);
    if (active & ~usual)
        return false;
    if (gain == 0)
        return true;
    update->added = (uint16_t)active;
#pragma omp simd
    for (int lane = 0; lane < PW_LANES; lane++)
        update->input[lane] = pw_flush((float)(gain * y[lane] / scale[lane]));
    return true;
}

/* NaN unless plan_hebbian applies. A tiny gain is left to plan_lane, as gain times y could
 * underflow to 0. */
static double hebbian_gain(const PwTiledProjection *tiled, const PwLearningRequest *request) {
    if (tiled->plan.rule != &pw_rule_hebbian || tiled->plan.norm == PW_NORM_L2)
        return NAN;
    const double gain = pw_hebbian_gain(request->parameters, tiled->n);
    return gain == 0 || gain > FLT_MIN ? gain : NAN;
}

static int light_threads(const PwTiledProjection *tiled) {
    return pw_light_threads(tiled->count, tiled->plan.backend->threads);
}

/* The marks are set for active units beforehand, and are quicker to look through. */
static const uint8_t *candidates(const PwTiledProjection *tiled, const PwLearningRequest *request) {
    return learns_when_silent(&tiled->plan) ? NULL : request->changed;
}

static void list_learners(PwTiledProjection *tiled, const PwLearningRequest *request) {
    const PwLayout *layout = tiled->storage->layout;
    const uint8_t *marks = candidates(tiled, request);
    PwLearningWork *work = &tiled->learning_work;
    for (uint32_t i = 0; i < work->n_tiles; i++)
        tiled->updates[work->tiles[i]].added = tiled->updates[work->tiles[i]].rewritten = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        tiled->learners[count] = i;
        count += pw_units_are_wanted(layout->tiles[i].place, marks, PW_TILE_SIDE);
    }
    *work = (PwLearningWork){.updates = tiled->updates,
                             .squares = tiled->plan.norm == PW_NORM_L2,
                             .tiles = tiled->learners,
                             .n_tiles = count};
}

typedef struct {
    const PwTiledProjection *tiled;
    const PwLearningRequest *request;
    atomic_int *outcome;
} Planning;

static uint64_t plan_on_thread(const void *data, uint32_t thread, uint32_t threads) {
    const Planning *planning = data;
    const PwTiledProjection *tiled = planning->tiled;
    const PwLearningRequest *request = planning->request;
    const PwLearningWork *work = &tiled->learning_work;
    const uint8_t *marks = candidates(tiled, request);
    const size_t end = pw_part_start(work->n_tiles, thread + 1, threads);
    const double gain = hebbian_gain(tiled, request);
    int outcome = 0;
    for (size_t i = pw_part_start(work->n_tiles, thread, threads); i < end; i++) {
        const PwTile *tile = &tiled->storage->layout->tiles[work->tiles[i]];
        PwUpdate *update = &work->updates[work->tiles[i]];
        update->key = request->key;
        update->keep_zeros = tiled->base.can.is_sparse;
        if (!isnan(gain) && plan_hebbian(tiled, request, tile, gain, update)) {
            outcome |= update->added ? ANY_UPDATE : 0;
            continue;
        }
        for (unsigned lanes = pw_tile_marks(tile, marks); lanes; lanes &= lanes - 1) {
            PwLearner learner;
            int lane = __builtin_ctz(lanes);
            size_t unit = pw_lane_unit(tile, lane);
            if (find_learner(tiled, request, unit, &learner))
                outcome |= plan_lane(tiled, request, unit, &learner, update, lane);
        }
    }
    atomic_fetch_or_explicit(planning->outcome, outcome, memory_order_relaxed);
    return 0;
}

static int plan_updates(PwTiledProjection *tiled, const PwLearningRequest *request) {
    atomic_int outcome = 0;
    list_learners(tiled, request);
    pw_run_on_threads(light_threads(tiled), plan_on_thread, &(Planning){tiled, request, &outcome});
    return outcome;
}

/* For a rule that is no sum of x, w and a constant. */
static bool update_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                        void *data, GError **error) {
    const PwLearningRequest *request = data;
    const PwTile *tile = &tiled->storage->layout->tiles[index];
    uint16_t lanes = 0;
    for (int lane = 0; lane < PW_LANES; lane++) {
        PwLearner learner;
        size_t unit = pw_lane_unit(tile, lane);
        if (!pw_lane_is_used(tile, lane) || !find_learner(tiled, request, unit, &learner) ||
            (tiled->changing && !tiled->changing[unit]))
            continue;
        if (!lanes)
            tiled->storage->ops->read(tiled->storage, tile, scratch->lines);
        lanes |= (uint16_t)(1u << lane);
        size_t count = pw_tiled_gather_field(tile, lane, tiled->learning_work.source,
                                             tiled->values.scale[unit], scratch);
        if (tiled->plan.formula)
            pw_tiled_formula_update(tiled, unit, learner, scratch, count);
        else
            tiled->plan.rule->update(request->parameters, &learner, scratch->first, scratch->second,
                                     count);
        if (tiled->plan.half_precision)
            pw_half_round_all_at_random(scratch->second, count,
                                        pw_rounding_key(request->key, tile, lane));
        const float *next = scratch->second;
        for (size_t line = 0; line < tile->outline->lines; line++)
            if (tile->outline->lanes[line] >> lane & 1) {
                float *weight = &scratch->lines[line * PW_LANES + (size_t)lane];
                scratch->negative |= *next < 0;
                *weight = tiled->base.can.is_sparse && *weight == 0 ? 0 : *next;
                next++;
            }
        tiled->values.scale[unit] = 1;
        request->changed[unit] = 1;
    }
    if (!lanes)
        return true;
    if (!pw_tiled_update_sums(tiled, tile, lanes, scratch, error))
        return false;
    tiled->storage->ops->write(tiled->storage, tile, scratch->lines);
    return true;
}

/* Adds the units whose scales must be multiplied in, and returns whether any unit is marked. */
static bool mark_rescaled(PwTiledProjection *tiled) {
    uint8_t any = 0;
    for (size_t unit = 0; unit < tiled->count; unit++)
        any |= tiled->changing[unit] |= !is_in_range(tiled->values.scale[unit]);
    return any;
}

static void learn_by_field(PwTiledProjection *tiled, const PwLearningRequest *request) {
    if (tiled->changing && !mark_rescaled(tiled))
        return;
    tiled->learning_work.source = pw_tiled_source(tiled, request->source);
    if (pw_tiled_make_private(tiled, &tiled->failure))
        pw_tiled_for_each_tile(tiled, 0, tiled->storage->layout->n_tiles, update_tile,
                               (void *)request, &tiled->negative, &tiled->failure);
}

static void start_kernels(PwTiledProjection *tiled, const PwLearningRequest *request) {
    const uint32_t n_tiles = tiled->storage->layout->n_tiles;
    if (!tiled->updates && !(tiled->updates = PW_NEW(PwUpdate, n_tiles, &tiled->failure)))
        return;
    if (!tiled->learners && !(tiled->learners = PW_NEW(uint32_t, n_tiles, &tiled->failure)))
        return;
    int outcome = plan_updates(tiled, request);
    if (!outcome || !pw_tiled_make_private(tiled, &tiled->failure))
        return;
    tiled->learning_work.source = pw_tiled_source(tiled, request->source);
    tiled->negative |= (outcome & MAY_GO_NEGATIVE) || tiled->learning_work.source->negative;
    tiled->storage->ops->start_learn(tiled->storage, &tiled->learning_work);
    tiled->waiting = true;
}

void pw_tiled_start_learn(PwProjection *base, const PwLearningRequest *request) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    if (tiled->plan.shared ||
        (tiled->plan.formula && !pw_tiled_formula_begin(tiled, request, &tiled->failure)))
        return;
    if (pw_plan_learns_by_field(&tiled->plan))
        learn_by_field(tiled, request);
    else
        start_kernels(tiled, request);
    if (tiled->plan.formula)
        pw_tiled_formula_adapt(tiled, request);
}

/* Returns how many sums are not finite. */
static uint64_t record_sums(const void *data, uint32_t thread, uint32_t threads) {
    const PwTiledProjection *tiled = data;
    const PwLearningWork *work = &tiled->learning_work;
    const size_t end = pw_part_start(work->n_tiles, thread + 1, threads);
    uint64_t failures = 0;
    for (size_t i = pw_part_start(work->n_tiles, thread, threads); i < end; i++) {
        const PwTile *tile = &tiled->storage->layout->tiles[work->tiles[i]];
        const PwUpdate *update = &work->updates[work->tiles[i]];
        for (unsigned lanes = update->added | update->rewritten; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            double *sum = &tiled->values.sum[pw_lane_unit(tile, lane)];
            double next = update->result[lane] + (update->added >> lane & 1 ? *sum : 0);
            failures += !isfinite(next);
            if (!isfinite(next) && tiled->plan.formula)
                pw_formula_note_fault(tiled->values.memory, pw_lane_unit(tile, lane));
            *sum = next < 0 ? 0 : next;
            float *peak = &tiled->values.peak[pw_lane_unit(tile, lane)];
            *peak = MAX(update->peak[lane], update->added >> lane & 1 ? *peak : PW_TINY);
        }
    }
    return failures;
}

bool pw_tiled_finish_learn(PwProjection *base, GError **error) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    const bool updated = tiled->waiting;
    g_autoptr(GError) failure = NULL;
    if (pw_tiled_wait(tiled, &failure) && updated &&
        pw_run_on_threads(light_threads(tiled), record_sums, tiled))
        pw_fail(&failure, "a weight is not finite");
    /* A formula has the more exact account of the same failure. */
    if (tiled->plan.formula && !pw_tiled_formula_check(tiled, error))
        return false;
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

void pw_tiled_add_sums(const PwProjection *base, PwUnitList list, double *sums) {
    const PwTiledProjection *tiled = (const PwTiledProjection *)base;
    const bool squares = tiled->plan.norm == PW_NORM_L2;
    for (size_t i = 0; i < list.count; i++) {
        double scale = tiled->values.scale[list.units[i]];
        sums[i] += tiled->values.sum[list.units[i]] * (squares ? scale * scale : scale);
    }
}

void pw_tiled_divide(PwProjection *base, PwUnitList list, const double *divisors) {
    float *scale = ((const PwTiledProjection *)base)->values.scale;
    for (size_t i = 0; i < list.count; i++)
        if (divisors[i] > 0) {
            double next = scale[list.units[i]] / divisors[i];
            scale[list.units[i]] = (float)CLAMP(next, PW_TINY, 1 / PW_TINY);
        }
}
