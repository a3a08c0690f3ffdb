/* A field projection's learning and normalisation. */
#include "projection/field.h"

#include "core/threads.h"

/* A scale outside this range is multiplied into its weights, to keep both far from overflow. */
static const float LEAST_SCALE = 0x1p-16f, MOST_SCALE = 0x1p16f;

enum { ANY_UPDATE = 1, MAY_GO_NEGATIVE = 2 };

/* False for a unit that cannot learn now. */
static inline bool find_learner(const PwField *field, const PwLesson *lesson, size_t unit,
                                PwLearner *learner) {
    const PwRuleClass *rule = field->plan.rule;
    if ((lesson->activity[unit] == 0 && !(rule && rule->when_silent)) ||
        (lesson->live && !lesson->live[unit]))
        return false;
    *learner = (PwLearner){lesson->activity[unit], lesson->teaching ? lesson->teaching[unit] : 0,
                           field->n, field->values.trace ? field->values.trace + unit : NULL};
    return true;
}

/* The choice between adding and rewriting changes the rounding, so it rests on the unit alone. */
static int plan_lane(const PwField *field, const PwLesson *lesson, size_t unit,
                     const PwLearner *learner, PwUpdate *update, int lane) {
    const PwRuleClass *rule = field->plan.rule;
    PwChange change = rule ? rule->change(lesson->parameters, learner) : (PwChange){0};
    float *scale = &field->values.scale[unit];
    bool changes = change.input != 0 || change.weight != 0 || change.constant != 0;
    bool in_range = *scale >= LEAST_SCALE && *scale <= MOST_SCALE;
    if (!changes && in_range)
        return 0;
    /* It mostly is set, and a store would take the line from other threads. */
    if (changes && !lesson->changed[unit])
        lesson->changed[unit] = 1;
    __builtin_prefetch(&field->values.sum[unit], 1); /* for record_sums */
    if (in_range && change.input > 0 && change.weight == 0 && change.constant == 0 &&
        field->plan.norm != PW_NORM_L2) {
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

static int light_threads(const PwField *field) {
    return pw_light_threads(field->count, field->plan.home->threads);
}

/* The marks are set for active units beforehand, and are quicker to look through. */
static const uint8_t *candidates(const PwField *field, const PwLesson *lesson) {
    return field->plan.rule && field->plan.rule->when_silent ? NULL : lesson->changed;
}

static void list_learners(PwField *field, const PwLesson *lesson) {
    const PwLayout *layout = field->store->layout;
    const uint8_t *marks = candidates(field, lesson);
    PwLearnJob *job = &field->learn_job;
    for (uint32_t i = 0; i < job->n_tiles; i++)
        field->updates[job->tiles[i]].added = field->updates[job->tiles[i]].rewritten = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        field->learners[count] = i;
        count += pw_place_is_wanted(layout->tiles[i].place, marks, PW_TILE_SIDE);
    }
    *job = (PwLearnJob){.updates = field->updates,
                        .squares = field->plan.norm == PW_NORM_L2,
                        .tiles = field->learners,
                        .n_tiles = count};
}

typedef struct {
    const PwField *field;
    const PwLesson *lesson;
    atomic_int *outcome;
} Planning;

static uint64_t plan_share(const void *data, uint32_t thread, uint32_t threads) {
    const Planning *planning = data;
    const PwField *field = planning->field;
    const PwLesson *lesson = planning->lesson;
    const PwLearnJob *job = &field->learn_job;
    const uint8_t *marks = candidates(field, lesson);
    const size_t end = pw_part_start(job->n_tiles, thread + 1, threads);
    int outcome = 0;
    for (size_t i = pw_part_start(job->n_tiles, thread, threads); i < end; i++) {
        const PwTile *tile = &field->store->layout->tiles[job->tiles[i]];
        PwUpdate *update = &job->updates[job->tiles[i]];
        for (unsigned lanes = pw_tile_marks(tile, marks); lanes; lanes &= lanes - 1) {
            PwLearner learner;
            int lane = __builtin_ctz(lanes);
            size_t unit = pw_lane_unit(tile, lane);
            if (find_learner(field, lesson, unit, &learner))
                outcome |= plan_lane(field, lesson, unit, &learner, update, lane);
        }
    }
    atomic_fetch_or_explicit(planning->outcome, outcome, memory_order_relaxed);
    return 0;
}

static int plan_updates(PwField *field, const PwLesson *lesson) {
    atomic_int outcome = 0;
    list_learners(field, lesson);
    pw_share_out(light_threads(field), plan_share, &(Planning){field, lesson, &outcome});
    return outcome;
}

/* For a rule that is no sum of x, w and a constant. */
static bool update_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                        GError **error) {
    const PwLesson *lesson = data;
    const PwTile *tile = &field->store->layout->tiles[index];
    uint16_t lanes = 0;
    for (int lane = 0; lane < PW_LANES; lane++) {
        PwLearner learner;
        size_t unit = pw_lane_unit(tile, lane);
        if (!pw_lane_is_used(tile, lane) || !find_learner(field, lesson, unit, &learner))
            continue;
        if (!lanes)
            field->store->ops->read(field->store, tile, bench->lines);
        lanes |= (uint16_t)(1u << lane);
        size_t count =
            pw_field_pack(tile, lane, field->learn_job.source, field->values.scale[unit], bench);
        field->plan.rule->update(lesson->parameters, &learner, bench->first, bench->second, count);
        const float *next = bench->second;
        for (size_t line = 0; line < tile->outline->lines; line++)
            if (tile->outline->lanes[line] >> lane & 1) {
                bench->negative |= *next < 0;
                bench->lines[line * PW_LANES + (size_t)lane] = *next++;
            }
        field->values.scale[unit] = 1;
        lesson->changed[unit] = 1;
    }
    if (!lanes)
        return true;
    if (!pw_field_sum(field, tile, lanes, bench, error))
        return false;
    field->store->ops->write(field->store, tile, bench->lines);
    return true;
}

void pw_field_start_learn(PwProjection *base, const PwLesson *lesson) {
    PwField *field = (PwField *)base;
    uint32_t n_tiles = field->store->layout->n_tiles;
    if (field->plan.shared)
        return;
    if (field->plan.rule && field->plan.rule->update) {
        field->learn_job.source = pw_field_source(field, lesson->source);
        if (pw_field_own(field, &field->failure))
            pw_field_visit(field, 0, n_tiles, update_tile, (void *)lesson, &field->negative,
                           &field->failure);
        return;
    }
    if (!field->updates && !(field->updates = PW_NEW(PwUpdate, n_tiles, &field->failure)))
        return;
    if (!field->learners && !(field->learners = PW_NEW(uint32_t, n_tiles, &field->failure)))
        return;
    int outcome = plan_updates(field, lesson);
    if (!outcome || !pw_field_own(field, &field->failure))
        return;
    field->learn_job.source = pw_field_source(field, lesson->source);
    field->negative |= (outcome & MAY_GO_NEGATIVE) || field->learn_job.source->negative;
    field->store->ops->start_learn(field->store, &field->learn_job);
    field->waiting = true;
}

/* Returns how many sums are not finite. */
static uint64_t record_sums(const void *data, uint32_t thread, uint32_t threads) {
    const PwField *field = data;
    const PwLearnJob *job = &field->learn_job;
    const size_t end = pw_part_start(job->n_tiles, thread + 1, threads);
    uint64_t failures = 0;
    for (size_t i = pw_part_start(job->n_tiles, thread, threads); i < end; i++) {
        const PwTile *tile = &field->store->layout->tiles[job->tiles[i]];
        const PwUpdate *update = &job->updates[job->tiles[i]];
        for (unsigned lanes = update->added | update->rewritten; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            double *sum = &field->values.sum[pw_lane_unit(tile, lane)];
            double next = update->result[lane] + (update->added >> lane & 1 ? *sum : 0);
            failures += !isfinite(next);
            *sum = next < 0 ? 0 : next;
        }
    }
    return failures;
}

bool pw_field_finish_learn(PwProjection *base, GError **error) {
    PwField *field = (PwField *)base;
    bool updated = field->waiting;
    if (!pw_field_wait(field, error))
        return false;
    return !updated || !pw_share_out(light_threads(field), record_sums, field) ||
           pw_fail(error, "a weight is not finite");
}

void pw_field_add_sums(const PwProjection *base, PwUnitList list, double *sums) {
    const PwField *field = (const PwField *)base;
    const bool squares = field->plan.norm == PW_NORM_L2;
    for (size_t i = 0; i < list.count; i++) {
        double scale = field->values.scale[list.units[i]];
        sums[i] += field->values.sum[list.units[i]] * (squares ? scale * scale : scale);
    }
}

void pw_field_divide(PwProjection *base, PwUnitList list, const double *divisors) {
    float *scale = ((const PwField *)base)->values.scale;
    for (size_t i = 0; i < list.count; i++)
        if (divisors[i] > 0) {
            double next = scale[list.units[i]] / divisors[i];
            scale[list.units[i]] = (float)CLAMP(next, PW_TINY, 1 / PW_TINY);
        }
}
