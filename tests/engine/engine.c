#include "engine/engine.h"
#include "../support/support.h"
#include "engine/forecast.h"
#include "engine/state.h"
#include "io/digest.h"
#include "model/model.h"

#include <string.h>

static const PwTime STEP = PW_TIME_UNIT / 20;

typedef struct {
    PwComm *comm;
    PwEngine *engine;
} Run;

static void clear_run(Run *run) {
    pw_engine_free(run->engine);
    pw_comm_free(run->comm);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, clear_run)

static PwModel *included(const char *name, const char *const *settings) {
    g_autofree char *file = g_strdup_printf("models/%s.yaml", name);
    g_autofree char *path = source_path(file);
    PwModel *model;
    assert_ok(model = pw_model_read_file(path, settings, &error));
    return model;
}

static PwModel *gcal(const char *setting) {
    return included("gcal", (const char *[]){"cortex_density=24", setting, NULL});
}

/* One settling sheet with a loop, and whatever `extra` adds to its afferent. */
static PwModel *looped(const char *settle, const char *delay, const char *extra) {
    g_autofree char *text = g_strdup_printf(
        "pinwheel: 1\nname: loop\nparameters: {n: 2}\nschedule: [{at: 50, n: 30}]\nsheets:\n"
        "  - {name: In, radius: 0.5, density: 4, input: {period: 1, phase: 0, pattern: {type: "
        "constant}}}\n"
        "  - {name: V, radius: 0.5, density: 4, settle: %s}\nprojections:\n"
        "  - {name: A, from: In, to: V, delay: 0.05, strength: 1, radius: 0.3, weights: {type: "
        "constant}%s}\n"
        "  - {name: L, from: V, to: V, delay: %s, strength: 0.1, radius: 0.3, weights: {type: "
        "constant}}\n",
        settle, extra, delay);
    PwModel *model;
    assert_ok(model = pw_model_read_text(text, "loop.yaml", NULL, NULL, &error));
    return model;
}

static Run start(PwModel *owned_model, PwEngineOptions options) {
    g_autoptr(PwModel) model = owned_model;
    Run run = {pw_comm_new_solo(), NULL};
    options.threads = 1;
    assert_ok(run.engine = pw_engine_new(model, run.comm, &options, &error));
    return run;
}

static char *digest_at(PwEngine *engine, PwTime until) {
    char *digest = NULL;
    assert_ok(pw_engine_run(engine, until, NULL, &error) && (digest = pw_digest(engine, &error)));
    return digest;
}

static char *plain_digest(PwTime until) {
    g_auto(Run) run = start(gcal(NULL), (PwEngineOptions){.no_early = true, .no_pruning = true});
    return digest_at(run.engine, until);
}

static bool note_turn(void *text, PwEngine *engine, int sheet, PwTime now, GError **error) {
    (void)error;
    g_string_append_printf(text, "%c%d ", pw_engine_model(engine)->sheets[sheet].name[0],
                           (int)(now / STEP));
    return true;
}

Test(engine, gcal_keeps_its_published_timing) {
    g_auto(Run) run = start(gcal(NULL), (PwEngineOptions){0});
    g_autoptr(GString) turns = g_string_new("");
    assert_ok(pw_engine_run(run.engine, 24 * STEP,
                            &(PwObserver){.activated = note_turn, .data = turns}, &error));
    cr_expect_str_eq(turns->str,
                     "R1 L2 L2 L3 L3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 "
                     "R21 L22 L22 L23 L23 V24 ");
}

Test(engine, the_state_is_the_plain_rules_wherever_a_run_ends) {
    g_auto(Run) plain = start(gcal(NULL), (PwEngineOptions){.no_early = true, .no_pruning = true});
    for (PwTime until = 37 * STEP; until <= 46 * STEP; until += STEP) {
        g_auto(Run) run = start(gcal(NULL), (PwEngineOptions){0});
        g_autofree char *wanted = digest_at(plain.engine, until);
        g_autofree char *got = digest_at(run.engine, until);
        cr_expect_str_eq(got, wanted, "at step %d", (int)(until / STEP));
    }
}

Test(engine, pruning_reads_fewer_weights) {
    g_auto(Run) pruned = start(gcal("cortex_density=49"), (PwEngineOptions){0});
    g_auto(Run) full = start(gcal("cortex_density=49"), (PwEngineOptions){.no_pruning = true});
    g_autofree char *got = digest_at(pruned.engine, 5 * PW_TIME_UNIT);
    g_autofree char *wanted = digest_at(full.engine, 5 * PW_TIME_UNIT);
    cr_expect_str_eq(got, wanted);
    cr_expect_lt(pw_engine_bytes_touched(pruned.engine), pw_engine_bytes_touched(full.engine));
}

static const PwEngineOptions PLAIN = {.no_early = true, .no_pruning = true};

/* Returns the share of the plain rule's weights that `options` read. */
static double share_read(PwModel *owned_model, PwEngineOptions options, PwTime until) {
    g_auto(Run) plain = start(pw_model_ref(owned_model), PLAIN);
    g_auto(Run) run = start(owned_model, options);
    for (PwTime time = until - 2 * STEP; time <= until; time += STEP) {
        g_autofree char *wanted = digest_at(plain.engine, time);
        g_autofree char *got = digest_at(run.engine, time);
        cr_expect_str_eq(got, wanted, "%s", owned_model->name);
    }
    return (double)pw_engine_bytes_touched(run.engine) /
           (double)pw_engine_bytes_touched(plain.engine);
}

Test(engine, later_models_read_fewer_weights_for_the_same_bits) {
    const char *scal[] = {"cortex_density=24",   "area=1.5", "t_init=0.65", "laterals=true",
                          "latexc_strength=1.5", NULL};
    const char *cgcal[] = {"cortex_density=24", NULL};
    const char *lespi[] = {"cortex_density=24", "area=1.5", "laterals=true", "t_init=0.01", NULL};
    const PwEngineOptions pruning = {.no_early = true}, pairing = {.no_pruning = true};
    cr_expect_lt(share_read(included("scal", scal), pruning, 3 * PW_TIME_UNIT), 0.8);
    cr_expect_lt(share_read(included("cgcal", cgcal), pruning, 3 * PW_TIME_UNIT), 0.7);
    cr_expect_lt(share_read(included("lespi", lespi), pairing, 2 * PW_TIME_UNIT), 0.7);
}

Test(engine, a_pruned_response_is_paired_with_the_next) {
    const char *scal[] = {"cortex_density=24",   "area=1.5", "t_init=0.55", "laterals=true",
                          "latexc_strength=1.5", NULL};
    const double unpaired =
        share_read(included("scal", scal), (PwEngineOptions){.no_early = true}, 3 * PW_TIME_UNIT);
    cr_expect_lt(share_read(included("scal", scal), (PwEngineOptions){0}, 3 * PW_TIME_UNIT),
                 0.8 * unpaired);
}

/* Two shared projections from a held input, whose weights are opposite but for `first` and
 * `second`. Their sheets' density differs from the input's, so that the weights that they read are
 * counted. */
static PwModel *on_and_off(const char *first, const char *second, const char *off_sheet) {
    g_autofree char *text = g_strdup_printf(
        "pinwheel: 1\nname: twins\nparameters: {k: 1}\nschedule: [{at: 0.5, k: 0.6}]\nsheets:\n"
        "  - {name: In, radius: 0.7, density: 12, input: {period: 0.05, pattern: {type: gaussian, "
        "hold: 0.15, size: 0.3, x: 'uniform(-0.5, 0.5)'}}}\n"
        "  - {name: A, radius: 0.5, density: 10, continuous: {}}\n"
        "  - {name: B, density: 10, continuous: {}, %s}\nprojections:\n"
        "  - {name: P, from: In, to: A, shared: true, weights: {type: gabor, size: 0.3, frequency: "
        "2}, %s}\n"
        "  - {name: P, from: In, to: B, shared: true, weights: {type: gabor, size: 0.3, frequency: "
        "2, scale: -1}, %s}\n",
        off_sheet, first, second);
    PwModel *model;
    assert_ok(model = pw_model_read_text(text, "twins.yaml", NULL, NULL, &error));
    return model;
}

Test(engine, twins_share_a_response_only_while_it_is_the_same) {
    const char *usual = "radius: 0.3", *sheet = "radius: 0.5";
    const PwEngineOptions all = {0};
    const double apart =
        share_read(on_and_off(usual, "radius: 0.3, strength: 2", sheet), all, PW_TIME_UNIT);
    const double shared = share_read(on_and_off(usual, usual, sheet), all, PW_TIME_UNIT);
    cr_expect_lt(apart, 0.6, "a held input is answered again");
    cr_expect_float_eq(shared, apart / 2, 0.01);
    static const char *const others[] = {
        "radius: 0.3 * k",
        "radius: 0.3, strength: k",
        "radius: 0.3, delay: 0.1",
        "radius: 0.3, shape: square",
        "radius: 0.3, periodic: true",
        "radius: 0.3, mapping: {x: -x, y: y}",
        "radius: 0.3, input_transfer: {type: power}",
        "radius: 0.3, output_transfer: {type: rectify}",
        "radius: 0.3, response: euclidean",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        share_read(on_and_off(usual, others[i], sheet), all, PW_TIME_UNIT);
        share_read(on_and_off(others[i], usual, sheet), all, PW_TIME_UNIT);
        share_read(on_and_off(others[i], others[i], sheet), all, PW_TIME_UNIT);
    }
    share_read(on_and_off(usual, usual, "bounds: [-0.4, -0.5, 0.6, 0.5]"), all, PW_TIME_UNIT);
    share_read(on_and_off(usual, usual, "radius: 0.5, input_mask: {type: disk, size: 0.5}"), all,
               PW_TIME_UNIT);
}

static char *digest_after_writing(PwEngineOptions options) {
    g_auto(Run) run = start(on_and_off("radius: 0.3", "radius: 0.3", "radius: 0.5"), options);
    assert_ok(pw_engine_run(run.engine, 13 * STEP, NULL, &error));
    g_autoptr(GPtrArray) arrays = pw_engine_arrays(run.engine);
    int written = 0;
    for (guint i = 0; i < arrays->len; i++) {
        const PwStateArray *array = arrays->pdata[i];
        if (!g_str_equal(array->path, "sheets/In/activity") &&
            !(array->role == PW_ARRAY_SHARED_WEIGHTS && array->projection == 1))
            continue;
        const PwRect all = array->held.rects[0];
        const size_t bytes = pw_rect_cells(all) * pw_state_array_unit_bytes(array);
        g_autofree float *values = g_malloc(bytes);
        assert_ok(pw_state_array_get(array, all, values, &error));
        values[bytes / sizeof *values / 2] += 1;
        assert_ok(pw_state_array_set(array, all, values, &error));
        written++;
    }
    cr_assert_eq(written, 2);
    return digest_at(run.engine, 14 * STEP);
}

Test(engine, what_is_written_between_runs_ends_twins_and_repeats) {
    g_autofree char *got = digest_after_writing((PwEngineOptions){0});
    g_autofree char *wanted = digest_after_writing(PLAIN);
    cr_expect_str_eq(got, wanted);
}

/* The delays are set to `steps` at time `when`. */
static char *digest_with_delays(int32_t steps, PwTime when) {
    PwModel *model;
    assert_ok(
        model = pw_model_read_text(
            "pinwheel: 1\nname: late\nsheets:\n"
            "  - {name: In, radius: 0.5, density: 4, input: {period: 0.05, pattern: {type: "
            "noise}}}\n"
            "  - {name: V, radius: 0.5, density: 4, continuous: {}}\nprojections:\n"
            "  - {name: P, from: In, to: V, radius: 0.3, weights: {type: constant}, source_delays: "
            "{steps: 'uniform(0, 4)', max: 3}}\n",
            "late.yaml", NULL, NULL, &error));
    g_auto(Run) run = start(model, (PwEngineOptions){0});
    assert_ok(pw_engine_run(run.engine, when, NULL, &error));
    g_autoptr(GPtrArray) arrays = pw_engine_arrays(run.engine);
    int32_t all[16];
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        all[i] = steps;
    for (guint i = 0; i < arrays->len; i++)
        if (g_str_has_suffix(((const PwStateArray *)arrays->pdata[i])->path, "scatter_steps"))
            assert_ok(pw_state_array_set(arrays->pdata[i], (PwRect){0, 0, 4, 4}, all, &error));
    return digest_at(run.engine, 10 * STEP);
}

Test(engine, source_delays_that_are_written_between_runs_take_effect) {
    g_autofree char *from_the_start = digest_with_delays(2, 0);
    g_autofree char *later = digest_with_delays(2, 8 * STEP);
    g_autofree char *other = digest_with_delays(1, 8 * STEP);
    cr_expect_str_eq(later, from_the_start);
    cr_expect_str_neq(later, other);
}

Test(engine, pruning_keeps_the_bits_when_a_projection_of_no_strength_learns) {
    static const char *const ways[] = {"add", "divide, constant: 0.5", "multiply, constant: 1"};
    for (int trial = 0; trial < 12; trial++) {
        g_autofree char *text = g_strdup_printf(
            "pinwheel: 1\nname: zero%d\nparameters: {k: 1}\nschedule: [{at: 0.5, k: 0}, {at: 1.5, "
            "k: 1}]\nsheets:\n"
            "  - {name: In, radius: 0.5, density: 8, input: {period: 0.05, pattern: {type: "
            "noise}}}\n"
            "  - {name: Slow, radius: 0.5, density: 8, continuous: {}}\n"
            "  - {name: V, radius: 0.5, density: 12, continuous: {learn: 0.05}, transfer: "
            "rectify}\nprojections:\n"
            "  - {name: A, from: In, to: Slow, radius: 0.1, weights: {type: constant}, normalise: "
            "l1}\n"
            "  - {name: Drive, from: Slow, to: V, radius: 0.15, strength: 9, weights: {type: "
            "noise}, normalise: l1}\n"
            "  - {name: Z, from: Slow, to: V, radius: 0.4, strength: %s, weights: {type: noise}, "
            "learning: {type: hebbian, rate: 1}, normalise: %s, combine: {type: %s, priority: "
            "0.7}}\n",
            trial, trial % 2 ? "k" : "-k", trial / 2 % 2 ? "l1" : "l2", ways[trial / 4]);
        for (PwTime until = PW_TIME_UNIT; until <= 2 * PW_TIME_UNIT; until += PW_TIME_UNIT) {
            PwModel *model;
            assert_ok(model = pw_model_read_text(text, "zero.yaml", NULL, NULL, &error));
            share_read(model, (PwEngineOptions){0}, until);
        }
    }
}

/* Every way for three projections to combine, with either sign, around a drive that may itself be
 * negative. The strengths, a threshold and the mask change on the way. */
Test(engine, pruning_keeps_the_bits_however_terms_combine) {
    static const char *const ways[] = {"add", "divide, constant: 0.7", "multiply, constant: 1",
                                       "multiply, constant: -0.01"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double least = 1;
    for (int trial = 0; trial < 150; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(
            text,
            "pinwheel: 1\nname: trial%d\nparameters: {k: 1}\nschedule: [{at: 1.3, k: 0.6}]\n"
            "sheets:\n"
            "  - {name: In, radius: 0.7, density: 12, input: {period: 0.05, pattern: {type: "
            "gaussian, hold: 0.4, size: 0.2, x: 'uniform(-0.5, 0.5)', offset: %s}}}\n"
            "  - {name: Slow, radius: 0.7, density: 12, continuous: {}, transfer: "
            "{type: leaky_integrator, rate: 0.5}}\n"
            "  - {name: V, radius: 0.5, density: 18, continuous: {learn: %s}, input_mask: {type: "
            "disk, size: 1.2 * k}, transfer: {type: piecewise_linear, lower: %s * k, upper: 1}}\n"
            "projections:\n"
            "  - {name: A, from: In, to: Slow, radius: 0.1, weights: {type: constant}, normalise: "
            "l1}\n"
            "  - {name: Drive, from: Slow, to: V, radius: 0.15, strength: 2 * k, weights: {type: "
            "noise}, learning: {type: hebbian, rate: 2}, normalise: l1}\n",
            trial, trial % 5 ? "0" : "-0.05", trial % 2 ? "0.05" : "0.25",
            trial % 7 ? "0.1" : "-0.02");
        for (int i = 0; i < 3; i++)
            g_string_append_printf(
                text,
                "  - {name: P%d, from: %s, to: V, radius: 0.25, delay: %s, strength: %s, weights: "
                "{type: noise, offset: %s}, learning: {type: hebbian, rate: 1}, normalise: l1, "
                "combine: {type: %s, priority: %d}}\n",
                i, g_rand_boolean(random) ? "V" : "Slow", g_rand_boolean(random) ? "0.05" : "0.1",
                g_rand_boolean(random) ? "k" : "-2", g_rand_int_range(random, 0, 8) ? "0" : "-0.6",
                ways[g_rand_int_range(random, 0, G_N_ELEMENTS(ways))], i + 1);
        PwModel *model;
        assert_ok(model = pw_model_read_text(text->str, "trial.yaml", NULL, NULL, &error));
        least = fmin(least, share_read(model, (PwEngineOptions){0}, 2 * PW_TIME_UNIT));
    }
    cr_expect_lt(least, 0.6);
}

static bool from_then(void *time, PwTime now) {
    return now >= *(PwTime *)time;
}

Test(engine, a_stop_comes_soon_and_leaves_a_whole_state) {
    for (PwTime asked = 38 * STEP; asked <= 45 * STEP; asked += STEP) {
        g_auto(Run) run = start(gcal(NULL), (PwEngineOptions){0});
        assert_ok(pw_engine_run(run.engine, 99 * PW_TIME_UNIT,
                                &(PwObserver){.poll = from_then, .data = &asked}, &error));
        PwTime stopped = pw_engine_time(run.engine);
        cr_assert(stopped >= asked && stopped < asked + 2 * PW_TIME_UNIT &&
                  stopped % PW_TIME_UNIT == 0);
        g_autofree char *got = pw_digest(run.engine, NULL);
        g_autofree char *wanted = plain_digest(stopped);
        cr_expect_str_eq(got, wanted);
    }
}

/* Its pruned responses are out of date once it has learnt, and cannot be computed afterwards. */
Test(engine, a_sheet_that_learns_at_every_step_stops_with_a_whole_state) {
    const char *settings[] = {"cortex_density=12", NULL};
    for (PwTime asked = 19 * STEP; asked <= 21 * STEP; asked += STEP) {
        g_auto(Run) run = start(included("cgcal", settings), (PwEngineOptions){0});
        g_auto(Run) plain = start(included("cgcal", settings), PLAIN);
        assert_ok(pw_engine_run(run.engine, 9 * PW_TIME_UNIT,
                                &(PwObserver){.poll = from_then, .data = &asked}, &error));
        cr_expect_leq(pw_engine_time(run.engine), 2 * PW_TIME_UNIT);
        g_autofree char *got = pw_digest(run.engine, NULL);
        g_autofree char *wanted = digest_at(plain.engine, pw_engine_time(run.engine));
        cr_expect_str_eq(got, wanted);
    }
}

Test(engine, a_copy_that_learns_leaves_the_original_alone) {
    g_auto(Run) run = start(gcal(NULL), (PwEngineOptions){0});
    assert_ok(pw_engine_run(run.engine, 47 * STEP, NULL, &error));
    g_autoptr(PwEngine) copy = NULL;
    assert_ok(copy = pw_engine_copy(run.engine, &error));
    pw_engine_set_plastic(copy, true);
    assert_ok(pw_engine_run(copy, 3 * PW_TIME_UNIT, NULL, &error));
    g_autofree char *got = digest_at(run.engine, 4 * PW_TIME_UNIT);
    g_autofree char *wanted = plain_digest(4 * PW_TIME_UNIT);
    cr_expect_str_eq(got, wanted);
}

static void expect_refused(PwModel *owned_model, const char *words) {
    g_autoptr(PwModel) model = owned_model;
    g_autoptr(GError) error = NULL;
    g_autoptr(PwForecast) forecast = pw_forecast_new(model, 1, PW_PLACEMENT_SPLIT, &error);
    cr_assert(!forecast && error->code == PW_ERROR_INPUT);
    cr_expect(g_str_has_prefix(error->message, "loop.yaml:") && strstr(error->message, words), "%s",
              error->message);
}

Test(engine, settling_may_fill_the_period_but_not_overrun_it) {
    G_GNUC_UNUSED g_auto(Run) run = start(looped("19", "0.05", ""), (PwEngineOptions){0});
    expect_refused(looped("20", "0.05", ""), "overruns");
    expect_refused(looped("n", "0.05", ""), "from time 50, settling overruns");
}

Test(engine, too_many_instants_are_refused) {
    expect_refused(looped("0", "0.00001", ""), "different times");
}

Test(engine, a_weight_that_overflows_ends_the_run_for_good) {
    g_auto(Run) run =
        start(looped("1", "0.05", ", learning: {type: hebbian, rate: 1e20}"), (PwEngineOptions){0});
    g_autoptr(GError) error = NULL;
    cr_assert_not(pw_engine_run(run.engine, 9 * PW_TIME_UNIT, NULL, &error));
    cr_expect_str_eq(error->message, "projection A of sheet V at time 1.1: a weight is not finite");
    cr_expect_not(pw_engine_run(run.engine, 9 * PW_TIME_UNIT, NULL, NULL));
}
