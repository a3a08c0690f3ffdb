/* One life, for every kind of projection and every way of running it. At each step the results must
 * be near the oracle's, and at the end all of them must have had the reference kernel's bits. */
#include "../support/support.h"
#include "backends.h"
#include "engine/decomposition.h"
#include "model/model.h"
#include "oracle.h"
#include "parallel/proxy.h"

#include <criterion/parameterized.h>

/* Relative to an array's largest value: a few dozen float roundings. */
static const double TOLERANCE = 2e-5;
/* The oracle does not round. Here a weight is rounded up to 19 times, each by under 2^-7 of itself
 * and at random. */
static const double HALF_TOLERANCE = 0x1p-5;

typedef struct {
    const char *source, *dest, *projection;
    bool signed_input;
} Case;

#define SQUARE "radius: 0.5, density: 22"
#define CLOUD "radius: 0.25, weights: {type: cloud, size: 0.4}, "
#define GABOR "weights: {type: gabor, size: 0.3, frequency: 3, phase: 0.4, orientation: 0.5}, "
/* Two patches side by side, with room between them even in a tile's lines. */
#define PATCHES                                                                                    \
    "radius: 0.4, sparse: true, weights: {type: formula, value: 'max(0, 0.1 - hypot(abs(x) - "     \
    "0.3, y))'}, "

static const Case cases[] = {
    {SQUARE, SQUARE, CLOUD "learning: {type: hebbian, rate: 3}, normalise: l1", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: hebbian, rate: 3000}, normalise: l1", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: hebbian, rate: 3}, normalise: l1", true},
    /* Some weights start at 0, and then some that are tiny become 0 as their scales are applied. */
    {SQUARE, SQUARE,
     "radius: 0.25, weights: {type: disk, size: 0.2, x: 'uniform(-0.1, 0.1)'}, learning: {type: "
     "hebbian, rate: 3}, normalise: l1",
     false},
    {SQUARE, SQUARE,
     "radius: 0.25, weights: {type: disk, size: 0.2, offset: 1e-17}, learning: {type: hebbian, "
     "rate: 3e6}, normalise: l1",
     false},
    {SQUARE, SQUARE, PATCHES "learning: {type: hebbian, rate: 3}, normalise: l1", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: hebbian, rate: -9}, normalise: l1", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: hebbian, rate: 3}, normalise: l2", false},
    {"bounds: [-2, -0.3, 2, 0.4], density: 37", "bounds: [-2.4, -0.2, 1.6, 0.5], density: 9",
     CLOUD "learning: {type: oja, rate: 5, alpha: 0.7}", false},
    {"radius: 0.5, density: 7", "radius: 0.5, density: 21",
     CLOUD "learning: {type: bcm, rate: 2, threshold: 0.4}, normalise: l1", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: cpca, rate: 9}, shape: square", false},
    {SQUARE, SQUARE, CLOUD "learning: {type: trace, rate: 9, trace_strength: 0.3}, normalise: l1",
     false},
    {SQUARE, SQUARE,
     CLOUD "learning: {type: covariance, rate: 2, unit_threshold: 0.1, input_threshold: 0.2}",
     false},
    {SQUARE, SQUARE, CLOUD "learning: {type: delta, rate: 4, teacher: Teacher}, normalise: l1",
     false},
    {SQUARE, SQUARE,
     CLOUD "learning: {type: soft_bound, rate: 4}, response: overlap, normalise: l1", false},
    {"radius: 0.5, density: 11", SQUARE,
     "radius: 1, shape: square, weights: {type: noise}, response: euclidean, learning: {type: "
     "kohonen, rate: 0.4}",
     false},
    {"radius: 0.5, density: 11", SQUARE,
     "radius: 1, shape: square, weights: {type: noise}, learning: {type: kohonen, rate: 0.4}",
     false},
    {SQUARE, SQUARE, CLOUD "response: euclidean, learning: {type: hebbian, rate: 3}, normalise: l1",
     false},
    {"radius: 0.75, density: 22", "radius: 0.75, density: 22", GABOR "radius: 0.25, shared: true",
     true},
    {"radius: 2, density: 20", "bounds: [-2.5, -0.3, 2.5, 0.3], density: 20",
     GABOR "radius: 0.3, shared: true, shape: square", false},
    {"bounds: [-2, -0.1, 2, 0.1], density: 30", "bounds: [-0.4, -0.1, 0.4, 0], density: 30",
     "radius: 0.85, shared: true, weights: {type: gaussian, size: 1, x: 0.2}", false},
    /* The widest of the narrow fields, and the narrowest of the wide, reaching off the source. */
    {"bounds: [-2, -0.4, 2, 0.4], density: 20", "bounds: [-3, -1, 3, 0.55], density: 20",
     GABOR "radius: 0.47, shared: true", false},
    {"bounds: [-2, -0.4, 2, 0.4], density: 20", "bounds: [-3, -1, 3, 0.55], density: 20",
     GABOR "radius: 0.52, shared: true", false},
    {"radius: 0.5, density: 31", SQUARE, GABOR "radius: 0.2, shared: true", false},
    {SQUARE, SQUARE, GABOR "radius: 0.25, shared: true, periodic: true", false},
    {SQUARE, SQUARE,
     "radius: 0.2, weights: {type: gaussian, size: 0.2, aspect: 2, orientation: 1}, normalise: l1",
     false},
    {SQUARE, SQUARE,
     "radius: 0.2, weights: {type: gaussian, size: 0.2}, learning: {type: hebbian, rate: t}, "
     "normalise: l1",
     false},
    {"radius: 0.5, density: 6", SQUARE,
     "radius: 0.7, weights: {type: noise}, periodic: true, learning: {type: hebbian, rate: 1}, "
     "normalise: l1",
     false},
    {SQUARE, SQUARE, "one_to_one: true, weights: {type: noise}, learning: {type: hebbian, rate: 1}",
     true},
    {SQUARE, SQUARE,
     CLOUD
     "mapping: {x: 2 * y, y: round(3 * x) / 3}, learning: {type: cpca, rate: 9}, normalise: l1",
     false},
    {SQUARE, SQUARE, PATCHES "learning: {type: hebbian, rate: 3}, normalise: l1", true},
    {SQUARE, SQUARE, PATCHES "learning: {type: cpca, rate: 9}, normalise: l2, periodic: true",
     false},
    {SQUARE, SQUARE, PATCHES "learning: {type: soft_bound, rate: 4}, response: overlap", false},
    {SQUARE, SQUARE, PATCHES "learning: {type: hebbian, rate: 3}, response: euclidean", false},
};

static float overlap(const double *parameters, const float *x, const float *w, size_t count) {
    (void)parameters;
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fminf(x[i], w[i]);
    return sum;
}

static void soft_bound(const double *parameters, const PwLearner *unit, const float *x, float *w,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        w[i] += (float)(parameters[0] / unit->n * unit->activity * x[i] * (1 - w[i]));
}

static void register_custom(void) {
    static const PwParameter rate[] = {PW_RATE_PARAMETER, {0}};
    static const PwResponseClass response = {.info = {"overlap", "", NULL}, .respond = overlap};
    static const PwRuleClass rule = {.info = {"soft_bound", "", rate}, .update = soft_bound};
    assert_ok(pw_response_register(&response, &error) && pw_rule_register(&rule, &error));
}

typedef struct {
    const Case *kind;
    const PwProjectionPlan *plan;
    const PwBackend *backend;
    PwProjection *projection;
    PwRegion units;
    size_t count;
    Oracle oracle;
    double rule[PW_MAX_PARAMETERS];
    GRand *random;
    uint64_t learnings;
    PwActivity *source;
    GByteArray *transcript;
} Life;

static void expect_near(const Life *life, const char *what, const float *got, const double *wanted,
                        size_t count) {
    double largest = 1e-6, worst = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(wanted[i]));
        worst = isfinite(got[i]) ? fmax(worst, fabs(got[i] - wanted[i])) : INFINITY;
    }
    cr_assert_leq(worst / largest, life->plan->half_precision ? HALF_TOLERANCE : TOLERANCE,
                  "%s are off by %g: %s", what, worst / largest, life->kind->projection);
    g_byte_array_append(life->transcript, (const guint8 *)got, (guint)(count * sizeof *got));
}

static void fill(const Life *life, float *values, size_t count, double active, double least) {
    for (size_t i = 0; i < count; i++)
        values[i] = g_rand_double(life->random) < active
                        ? (float)g_rand_double_range(life->random, least, 1)
                        : 0;
}

static void new_input(const Life *life, double active) {
    fill(life, life->source->dense, pw_rect_cells(life->source->window), active,
         life->kind->signed_input ? -1 : 0);
    life->backend->kernel.index(life->source);
}

static size_t field_cells(const Life *life) {
    size_t side = 2 * (size_t)life->oracle.geometry.half + 1;
    return side * side;
}

/* In pieces that cut through tiles. */
static float *stored_weights(const Life *life, const PwProjection *projection) {
    float *weights = g_new0(float, life->count *field_cells(life)), *next = weights;
    for (int i = 0; i < life->units.count; i++) {
        PwRect block = life->units.rects[i];
        for (int row = 0; row < block.rows; row += 3) {
            PwRect band = {block.row + row, block.col, MIN(3, block.rows - row), block.cols};
            assert_ok(projection->ops->read(projection, band, next, &error));
            next += pw_rect_cells(band) * field_cells(life);
        }
    }
    return weights;
}

static void check_weights(const Life *life) {
    g_autofree float *got = stored_weights(life, life->projection);
    g_autofree double *wanted = g_new(double, life->count *field_cells(life));
    const float *scale = life->projection->ops->contents(life->projection).values.scale;
    size_t next = 0;
    int half = life->oracle.geometry.half;
    for (size_t unit = 0; unit < life->count; unit++)
        for (int i = -half; i <= half; i++)
            for (int j = -half; j <= half; j++, next++) {
                got[next] *= scale[unit];
                wanted[next] = *oracle_weight(&life->oracle, unit, i, j);
                if (oracle_source(&life->oracle, unit, i, j) < 0 && got[next] != 0)
                    cr_assert_fail("a weight outside its field: %s", life->kind->projection);
            }
    expect_near(life, "weights", got, wanted, next);
}

static void activate(const Life *life, PwActivationRequest request) {
    request.source = life->source;
    request.strength = -1.5f;
    life->projection->ops->start_activate(life->projection, &request);
    assert_ok(life->projection->ops->finish_activate(life->projection, &error));
}

static void check_wanted(const Life *life, const float *full, bool keep) {
    const float untouched = 7;
    g_autofree uint8_t *wanted = g_new(uint8_t, life->count);
    g_autofree float *part = g_new(float, life->count);
    for (size_t unit = 0; unit < life->count; unit++) {
        wanted[unit] = g_rand_double(life->random) < 0.02;
        part[unit] = untouched;
    }
    activate(life, (PwActivationRequest){.wanted = wanted, .keep = keep, .out = part});
    for (size_t unit = 0; unit < life->count; unit++) {
        bool left_out = keep ? part[unit] == untouched : part[unit] == 0 && full[unit] <= 0;
        if (part[unit] != full[unit] && (wanted[unit] || !left_out))
            cr_assert_fail("unit %zu has %g for %g: %s", unit, part[unit], full[unit],
                           life->kind->projection);
    }
}

/* Where nothing is negative, weights are only added to or rewritten, so each peak is exact. */
static void check_peaks(const Life *life, const PwProjection *projection) {
    const PwProjectionContents held = projection->ops->contents(projection);
    if (!projection->can.has_ceilings || held.negative)
        return;
    g_autofree float *weights = stored_weights(life, projection);
    for (size_t unit = 0, next = 0; unit < life->count; unit++) {
        float largest = PW_TINY;
        for (size_t cell = 0; cell < field_cells(life); cell++)
            largest = fmaxf(largest, weights[next++]);
        if (held.values.peak[unit] != largest)
            cr_assert_fail("a peak of %g for %g: %s", held.values.peak[unit], largest,
                           life->kind->projection);
    }
}

/* When one source alone wakes, a unit whose largest weight it has leaves the ceilings no slack. */
static void check_lone_source(const Life *life) {
    const PwProjection *projection = life->projection;
    if (!projection->can.has_ceilings || projection->ops->contents(projection).negative)
        return;
    const PwRect window = life->source->window;
    Life lone = *life;
    PwActivity *silence = pw_activity_new(window, NULL);
    lone.source = pw_activity_new(window, NULL);
    g_autofree float *response = g_new(float, life->count);
    g_autofree float *ceilings = g_new(float, life->count);
    for (size_t cell = life->learnings; cell < pw_rect_cells(window);
         cell += pw_rect_cells(window) / 7 + 1) {
        lone.source->dense[cell] = 0.7f;
        life->backend->kernel.index(lone.source);
        activate(&lone, (PwActivationRequest){.out = response});
        memset(ceilings, 0, life->count * sizeof *ceilings);
        projection->ops->raise_ceilings(projection, silence, lone.source, -1.5f, ceilings);
        for (size_t unit = 0; unit < life->count; unit++)
            if (!(ceilings[unit] <= response[unit]))
                cr_assert_fail("a ceiling of %g for %g: %s", ceilings[unit], response[unit],
                               life->kind->projection);
        lone.source->dense[cell] = 0;
    }
    pw_activity_free(silence);
    pw_activity_free(lone.source);
}

/* The response to the present source is `full`. The other source has some cells fewer, some more,
 * and the rest a little larger or smaller. */
static void check_second_source(const Life *life, const float *full) {
    const PwProjection *projection = life->projection;
    const size_t bytes = life->count * sizeof(float);
    Life other = *life;
    assert_ok(other.source = pw_activity_new(life->source->window, &error));
    for (size_t cell = 0; cell < pw_rect_cells(other.source->window); cell++) {
        const float x = life->source->dense[cell];
        other.source->dense[cell] = cell % 7 == 0 ? 0 : x * (cell % 2 ? 1.01f : 0.9f);
        other.source->dense[cell] += cell % 101 == 0 ? 0.01f : 0;
    }
    life->backend->kernel.index(other.source);
    g_autofree float *wanted = g_malloc(bytes);
    g_autofree float *first = g_malloc(bytes);
    g_autofree float *second = g_malloc(bytes);
    activate(&other, (PwActivationRequest){.out = wanted});
    if (projection->can.computes_in_parts && !life->backend->asynchronous) {
        activate(life,
                 (PwActivationRequest){.out = first, .next = other.source, .next_out = second});
        cr_assert_arr_eq(first, full, bytes, "first of a pair: %s", life->kind->projection);
        cr_assert_arr_eq(second, wanted, bytes, "second of a pair: %s", life->kind->projection);
    }
    const PwProjectionContents held = projection->ops->contents(projection);
    if (projection->can.has_ceilings && !held.negative && !life->source->negative) {
        memcpy(first, full, bytes);
        projection->ops->raise_ceilings(projection, life->source, other.source, -1.5f, first);
        double risen = 0;
        for (size_t cell = 0; cell < pw_rect_cells(other.source->window); cell++)
            risen += fmax(other.source->dense[cell] - life->source->dense[cell], 0);
        for (size_t unit = 0; unit < life->count; unit++) {
            const double most = 1.5 * risen * held.values.scale[unit] * held.values.peak[unit];
            if (!(first[unit] <= wanted[unit] && first[unit] >= 1.01 * (full[unit] - most) - 1e-9))
                cr_assert_fail("a ceiling of %g, from %g to %g: %s", first[unit], full[unit],
                               wanted[unit], life->kind->projection);
        }
    }
    pw_activity_free(other.source);
}

static void check_responses(const Life *life) {
    g_autofree float *got = g_new(float, life->count);
    g_autofree float *factors = g_new(float, life->count);
    g_autofree double *wanted = g_new(double, life->count);
    memset(got, 0xff, life->count * sizeof *got);
    oracle_respond(&life->oracle, life->plan->response->info.name, life->source->dense, -1.5,
                   wanted);
    activate(life, (PwActivationRequest){.out = got});
    expect_near(life, "responses", got, wanted, life->count);
    check_wanted(life, got, false);
    check_wanted(life, got, true);
    check_second_source(life, got);

    fill(life, factors, life->count, 0.8, 0);
    for (size_t unit = 0; unit < life->count; unit++)
        wanted[unit] *= factors[unit];
    activate(life, (PwActivationRequest){.modulation = factors, .out = got});
    expect_near(life, "modulated responses", got, wanted, life->count);
}

static void normalise(Life *life, const uint8_t *marks) {
    pw_normalise(&life->projection, 1, life->plan->norm, marks, life->backend->threads);
    for (size_t unit = 0; !marks && unit < life->count; unit++)
        oracle_normalise(&life->oracle, unit, life->plan->norm);
}

static void learn(Life *life) {
    g_autofree float *y = g_new(float, life->count);
    g_autofree float *teaching = g_new(float, life->count);
    g_autofree uint8_t *marks = g_new(uint8_t, life->count);
    fill(life, y, life->count, 0.3, 0);
    fill(life, teaching, life->count, 0.3, 0);
    for (size_t unit = 0; unit < life->count; unit++)
        marks[unit] = y[unit] != 0;
    PwLearningRequest request = {.source = life->source,
                                 .parameters = life->rule,
                                 .activity = y,
                                 .teaching = teaching,
                                 .key = life->learnings++,
                                 .changed = marks};
    life->projection->ops->start_learn(life->projection, &request);
    assert_ok(life->projection->ops->finish_learn(life->projection, &error));
    normalise(life, marks);
    oracle_learn(&life->oracle, life->plan->rule ? life->plan->rule->info.name : "", life->rule,
                 life->plan->norm, life->source->dense, y, teaching);
}

/* Inputs that drift, as while a sheet settles: most sources stay active, some fall silent and a few
 * wake. The wanted units drift too. */
static void settle(Life *life) {
    size_t cells = pw_rect_cells(life->source->window);
    g_autofree float *got = g_new(float, life->count);
    g_autofree uint8_t *wanted = g_new(uint8_t, life->count);
    new_input(life, 0.25);
    for (int step = 0; step < 12; step++) {
        for (size_t cell = 0; cell < cells; cell++) {
            float *x = &life->source->dense[cell];
            double luck = g_rand_double(life->random);
            *x = *x != 0 ? (luck < 0.05 ? 0 : 0.99f * *x) : (luck < 0.003 ? 0.5f : 0);
        }
        life->backend->kernel.index(life->source);
        for (size_t unit = 0; unit < life->count; unit++)
            wanted[unit] = g_rand_double(life->random) < 0.15;
        activate(life, (PwActivationRequest){.wanted = wanted, .out = got});
        for (size_t unit = 0; unit < life->count; unit++)
            if (wanted[unit])
                g_byte_array_append(life->transcript, (const guint8 *)&got[unit], sizeof *got);
        if (step == 9)
            learn(life);
    }
}

static void train(Life *life) {
    settle(life);
    const double activities[] = {0.1, 1, 0, 0.02, 0.5, 0.8};
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++) {
        new_input(life, activities[i]);
        check_responses(life);
        learn(life);
    }
    check_weights(life);
    check_peaks(life, life->projection);
    check_lone_source(life);
}

/* Takes weights as they are stored, with scales of 1. */
static void tell_oracle(Life *life, const float *weights) {
    int half = life->oracle.geometry.half;
    for (size_t unit = 0; unit < life->count; unit++)
        for (int i = -half; i <= half; i++)
            for (int j = -half; j <= half; j++, weights++)
                *oracle_weight(&life->oracle, unit, i, j) =
                    oracle_source(&life->oracle, unit, i, j) < 0 ? 0 : *weights;
}

static void overwrite(Life *life) {
    size_t cells = field_cells(life);
    g_autofree float *weights = g_new0(float, life->count *cells);
    fill(life, weights, life->count * cells, 0.9, -0.2);
    if (life->plan->shared) {
        for (size_t unit = 1; unit < life->count; unit++)
            memcpy(weights + unit * cells, weights, cells * sizeof *weights);
        assert_ok(life->projection->ops->write_shared(life->projection, weights, &error));
    }
    const float *next = weights;
    for (int i = 0; !life->plan->shared && i < life->units.count; i++)
        for (int row = 0; row < life->units.rects[i].rows; row++) {
            PwRect one = {life->units.rects[i].row + row, life->units.rects[i].col, 1,
                          life->units.rects[i].cols};
            assert_ok(life->projection->ops->write(life->projection, one, next, &error));
            next += pw_rect_cells(one) * cells;
        }
    tell_oracle(life, weights);
    normalise(life, NULL);
}

static void live(Life *life) {
    g_autofree float *first = stored_weights(life, life->projection);
    tell_oracle(life, first);
    normalise(life, NULL);
    check_weights(life);

    g_autoptr(PwProjection) clone = NULL;
    assert_ok(clone = life->projection->ops->clone(life->projection, &error));
    train(life);
    g_autofree float *cloned = stored_weights(life, clone);
    cr_assert_arr_eq(cloned, first, life->count * field_cells(life) * sizeof *first,
                     "learning reached a clone");
    check_peaks(life, clone);

    if (life->oracle.geometry.half > 1) {
        oracle_shrink(&life->oracle, life->oracle.geometry.half - 1);
        assert_ok(life->projection->ops->resize(life->projection, &life->oracle.geometry, &error));
        normalise(life, NULL);
        train(life);
    }
    overwrite(life);
    train(life);
}

static PwModel *read_case(const Case *kind, bool half) {
    g_autofree char *text =
        g_strdup_printf("pinwheel: 1\nname: case\nsheets:\n"
                        "  - {name: A, %s, input: {period: 1, phase: 0, pattern: {type: noise}}}\n"
                        "  - {name: B, %s, settle: 0}\nprojections:\n"
                        "  - {name: P, from: A, to: B, delay: 1, strength: 1, %s}\n"
                        "  - {name: Teacher, from: A, to: B, delay: 1, strength: 1, one_to_one: "
                        "true, weights: {type: constant}}\n",
                        kind->source, kind->dest, kind->projection);
    PwModel *model;
    assert_ok(model = pw_model_read_text(text, "case.yaml",
                                         half ? PW_WORDS("precision=half") : NULL, NULL, &error));
    return model;
}

static GBytes *transcribe(const Case *kind, const PwBackend *backend, bool proxy, bool half) {
    g_autoptr(PwModel) model = read_case(kind, half);
    g_autoptr(PwDecomposition) decomposition = NULL;
    assert_ok(decomposition = pw_decomposition_new(model, 1, PW_PLACEMENT_SPLIT, &error));
    PwProjectionPlan plan = decomposition->plans[0];
    plan.backend = backend;
    Life life = {.kind = kind,
                 .plan = &plan,
                 .backend = backend,
                 .random = g_rand_new_with_seed(7),
                 .transcript = g_byte_array_new()};
    decomposition->start->t = 2;
    if (plan.rule)
        assert_ok(pw_eval_learning(decomposition->start, &model->projections[0], 1, 0, life.rule,
                                   &error));
    decomposition->start->t = 0;

    /* Two blocks, neither of whole tiles. */
    const PwFrame *dest = &plan.geometry.dest;
    pw_region_add(&life.units, (PwRect){0, 0, dest->rows, dest->cols - 5});
    pw_region_add(&life.units, pw_frame_rect(dest));
    life.count = pw_region_cells(&life.units);
    g_autoptr(PwComm) comm = pw_comm_new_solo();
    assert_ok(life.projection =
                  proxy ? pw_proxy_new(&(PwProxyPlan){.comm = comm}, &plan, &life.units, &error)
                        : pw_projection_new(&plan, &life.units, &error));
    assert_ok(life.source = pw_activity_new(pw_frame_rect(&plan.geometry.source), &error));
    life.oracle = (Oracle){plan.geometry,
                           life.count,
                           life.projection->ops->contents(life.projection).values.centre,
                           plan.geometry.half,
                           NULL,
                           g_new0(double, life.count),
                           plan.sparse};
    life.oracle.weights = g_new0(double, life.count *field_cells(&life));
    live(&life);

    pw_projection_free(life.projection);
    pw_activity_free(life.source);
    pw_region_clear(&life.units);
    g_free(life.oracle.weights);
    g_free(life.oracle.trace);
    g_rand_free(life.random);
    return g_byte_array_free_to_bytes(life.transcript);
}

static void conform(const Way *way, bool half) {
    PwBackend backend = open_way(way), reference = ways[0].open(ways[0].name);
    register_custom();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        /* Sparse projections stay on the host, and shared weights in single precision. */
        if ((backend.asynchronous && strstr(cases[i].projection, "sparse")) ||
            (half && strstr(cases[i].projection, "shared")))
            continue;
        g_autoptr(GBytes) wanted = transcribe(&cases[i], &reference, false, half);
        g_autoptr(GBytes) got = transcribe(&cases[i], &backend, way->proxy, half);
        cr_expect(way->inexact || g_bytes_equal(got, wanted), "%s has other bits: %s", way->name,
                  cases[i].projection);
    }
    if (way->close)
        way->close(&backend);
}

ParameterizedTestParameters(projection, conforms) {
    static size_t indices[32];
    for (size_t i = 1; i < n_ways; i++)
        indices[i - 1] = i;
    return cr_make_param_array(size_t, indices, n_ways - 1);
}

ParameterizedTest(const size_t *index, projection, conforms) {
    conform(&ways[*index], false);
}

/* On the tuned kernels: the other ways add nothing to those, or leave half precision to them. */
ParameterizedTestParameters(projection, conforms_in_half_precision) {
    return ways_with_caches();
}

ParameterizedTest(const size_t *index, projection, conforms_in_half_precision) {
    conform(&ways[*index], true);
}

Test(projection, counts_agree_with_what_is_built) {
    PwBackend backend = ways[0].open(ways[0].name);
    register_custom();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PwModel) model = read_case(&cases[i], false);
        g_autoptr(PwDecomposition) decomposition =
            pw_decomposition_new(model, 3, PW_PLACEMENT_SPLIT, NULL);
        g_autoptr(PwLocalPartition) local = pw_local_partition_new(decomposition, 1, NULL);
        PwProjectionPlan plan = decomposition->plans[0];
        plan.backend = &backend;
        g_autoptr(PwProjection) projection = pw_projection_new(&plan, &local->weights[0], NULL);
        PwProjectionContents contents = projection->ops->contents(projection);
        Oracle oracle = {.geometry = plan.geometry, .centres = contents.values.centre};
        uint64_t connections = 0;
        int side = 2 * plan.geometry.half + 1;
        for (size_t unit = 0; unit < pw_region_cells(contents.units); unit++)
            for (int cell = 0; cell < side * side; cell++)
                connections += oracle_source(&oracle, unit, cell / side - side / 2,
                                             cell % side - side / 2) >= 0;
        cr_expect_eq(local->counts[0].connections, connections, "%s", cases[i].projection);
        const PwConnectionCounts *counts = &local->counts[0];
        const uint64_t full =
            64 * (pw_plan_is_uniform(&plan) ? counts->distinct_lines : counts->lines);
        if (plan.sparse && plan.response->kind != PW_RESPONSE_DISTANCE)
            cr_expect_lt(contents.weight_bytes, full / 2, "%s", cases[i].projection);
        else
            cr_expect_eq(contents.weight_bytes, full, "%s", cases[i].projection);
    }
}
