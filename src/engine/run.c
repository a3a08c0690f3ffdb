/* The bulk-synchronous loop: a superstep for each instant, with a barrier after each. */
#include "engine/internal.h"

enum { FAILED = 1, STOP = 2 };

/* The barrier is one small reduction of the flags above. To keep ranks from waiting for it, it is
 * started after one superstep and awaited after the next. Causality does not depend on that: a rank
 * always waits for the halos that it reads. */
typedef struct {
    PwPending *pending;
    uint32_t flags;
} Barrier;

static uint32_t pass_barrier(PwEngine *engine, Barrier *barrier, uint32_t own) {
    if (pw_comm_size(engine->comm) == 1)
        return own;
    double start = pw_clock();
    pw_pending_wait(barrier->pending);
    uint32_t all = barrier->flags;
    barrier->flags = own;
    pw_pending_or(barrier->pending, &barrier->flags);
    pw_spans_close(engine->options.spans, PW_SPAN_WAIT, "barrier", start, 0);
    return all;
}

/* Returns whether the observer wants to stop. */
static bool observe(PwEngine *engine, const PwObserver *observer) {
    for (int i = 0; observer->activated && i < engine->model->n_sheets; i++)
        if (engine->timeline->sheets[i].turn.activates)
            observer->activated(observer->data, engine, i, engine->now, pw_engine_errors(engine));
    return observer->poll && observer->poll(observer->data, engine->now);
}

/* Returns whether it stopped at the activation of the sheet `stop_at_input`. */
static bool run_instants(PwEngine *engine, const PwObserver *observer) {
    Barrier barrier = {pw_pending_new(engine->comm), 0};
    PwInstantCounter counter = {0};
    bool reached = false;
    engine->has_learned |= engine->plastic;
    /* Between runs, a caller may have written to any weight, activity or delay. */
    for (int i = 0; i < engine->model->n_projections; i++) {
        pw_response_forget(engine, i);
        engine->connections[i].delays.sorted = false;
    }
    pw_twins_find(engine);
    for (PwTime now; !reached && (now = pw_timeline_next(engine->timeline)) <= engine->until;) {
        pw_engine_follow_schedule(engine, now);
        if (engine->broken || !pw_count_instant(&counter, now, pw_engine_errors(engine)))
            break;
        pw_superstep(engine, now);
        bool stop = observer && observe(engine, observer);
        uint32_t flags =
            pass_barrier(engine, &barrier, (engine->failure ? FAILED : 0) | (stop ? STOP : 0));
        if (flags & FAILED)
            break;
        if (flags & STOP) {
            PwTime whole =
                (MAX(now, engine->must_reach) + PW_TIME_UNIT - 1) / PW_TIME_UNIT * PW_TIME_UNIT;
            engine->until = MIN(engine->until, whole);
        }
        reached = engine->stop_at_input >= 0 &&
                  engine->timeline->sheets[engine->stop_at_input].turn.activates &&
                  engine->timeline->sheets[engine->stop_at_input].informed;
    }
    pw_pending_free(barrier.pending);
    for (int i = 0; i < engine->model->n_projections; i++)
        pw_response_cancel_early(engine, i);
    for (int i = 0; i < engine->model->n_sheets; i++)
        pw_release_matrix(&engine->sheets[i].repeatable);
    return reached;
}

bool pw_engine_run(PwEngine *engine, PwTime until, const PwObserver *observer, GError **error) {
    if (!pw_engine_check_usable(engine, error))
        return false;
    if (until < engine->now) {
        g_autofree char *now = pw_time_text(engine->now);
        g_autofree char *then = pw_time_text(until);
        return pw_bad_input(error, "cannot run until %s: the time is already %s", then, now);
    }
    engine->until = until;
    run_instants(engine, observer);
    if (!pw_engine_agree(engine, error))
        return false;
    pw_engine_follow_schedule(engine, engine->until);
    engine->now = engine->until;
    pw_engine_set_t(engine, engine->now);
    if (engine->original)
        return true;
    if (!engine->broken)
        pw_engine_compute_deferred(engine);
    return pw_engine_agree(engine, error);
}

bool pw_engine_run_to_input(PwEngine *copy, int sheet, GError **error) {
    if (!pw_engine_check_usable(copy, error))
        return false;
    copy->until = copy->now + copy->horizon;
    copy->stop_at_input = sheet;
    bool reached = run_instants(copy, NULL);
    copy->stop_at_input = -1;
    return pw_engine_agree(copy, error) &&
           (reached ||
            pw_bad_input(error, "no input ever reaches sheet %s", copy->sheets[sheet].name));
}
