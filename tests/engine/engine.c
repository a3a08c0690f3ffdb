#include "engine/engine.h"
#include "../support/support.h"
#include "engine/forecast.h"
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

static PwModel *gcal(const char *setting) {
    g_autofree char *path = source_path("models/gcal.yaml");
    PwModel *model;
    assert_ok(model = pw_model_read_file(path, (const char *[]){"cortex_density=24", setting, NULL},
                                         &error));
    return model;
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
