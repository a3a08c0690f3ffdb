/* A field projection's learning and normalisation. */
#include "projection/field.h"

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
    if (changes)
        lesson->changed[unit] = 1;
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

static int plan_updates(const PwField *field, const PwLesson *lesson) {
    const PwLayout *layout = field->store->layout;
    const bool when_silent = field->plan.rule && field->plan.rule->when_silent;
    /* The marks are set for active units beforehand, and are quicker to look through. */
    const uint8_t *marks = when_silent ? NULL : lesson->changed;
    int outcome = 0;
#pragma omp parallel for num_threads(pw_field_light_threads(field)) schedule(static, PW_TURN)      \
    reduction(|                                                                                    \
              : outcome)
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        const PwTile *tile = &layout->tiles[i];
        PwUpdate *update = &field->updates[i];
        update->added = update->rewritten = 0;
        if (!pw_place_is_wanted(tile->place, marks, PW_TILE_SIDE))
            continue;
        for (unsigned lanes = pw_tile_marks(tile, marks); lanes; lanes &= lanes - 1) {
            PwLearner learner;
            int lane = __builtin_ctz(lanes);
            size_t unit = pw_lane_unit(tile, lane);
            if (find_learner(field, lesson, unit, &learner))
                outcome |= plan_lane(field, lesson, unit, &learner, update, lane);
        }
    }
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
    int outcome = plan_updates(field, lesson);
    if (!outcome || !pw_field_own(field, &field->failure))
        return;
    field->learn_job = (PwLearnJob){pw_field_source(field, lesson->source), field->updates,
                                    field->plan.norm == PW_NORM_L2};
    field->negative |= (outcome & MAY_GO_NEGATIVE) || field->learn_job.source->negative;
    field->store->ops->start_learn(field->store, &field->learn_job);
    field->waiting = true;
}

bool pw_field_finish_learn(PwProjection *base, GError **error) {
    PwField *field = (PwField *)base;
    bool updated = field->waiting;
    if (!pw_field_wait(field, error))
        return false;
    const PwLayout *layout = field->store->layout;
    int finite = 1;
#pragma omp parallel for num_threads(pw_field_light_threads(field)) schedule(static, PW_TURN) reduction(& : finite)
    for (uint32_t i = 0; i < (updated ? layout->n_tiles : 0); i++) {
        const PwUpdate *update = &field->updates[i];
        for (unsigned lanes = update->added | update->rewritten; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            double *sum = &field->values.sum[pw_lane_unit(&layout->tiles[i], lane)];
            double next = update->result[lane] + (update->added >> lane & 1 ? *sum : 0);
            finite &= isfinite(next) != 0;
            *sum = next < 0 ? 0 : next;
        }
    }
    return finite || pw_fail(error, "a weight is not finite");
}

void pw_field_add_sums(const PwProjection *base, const uint8_t *marked, double *sums) {
    const PwField *field = (const PwField *)base;
    const bool squares = field->plan.norm == PW_NORM_L2;
    for (size_t unit = pw_next_marked(marked, 0, field->count); unit < field->count;
         unit = pw_next_marked(marked, unit + 1, field->count)) {
        double scale = field->values.scale[unit];
        sums[unit] += field->values.sum[unit] * (squares ? scale * scale : scale);
    }
}

void pw_field_divide(PwProjection *base, const uint8_t *marked, const double *divisors) {
    const PwField *field = (const PwField *)base;
    float *scale = field->values.scale;
    for (size_t unit = pw_next_marked(marked, 0, field->count); unit < field->count;
         unit = pw_next_marked(marked, unit + 1, field->count))
        if (divisors[unit] > 0) {
            double next = scale[unit] / divisors[unit];
            scale[unit] = (float)CLAMP(next, PW_TINY, 1 / PW_TINY);
        }
}
