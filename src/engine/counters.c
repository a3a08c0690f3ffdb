/* The state that is not in arrays. State files hold these numbers in this order:
 *
 *   the time;
 *   for each sheet: activations, whether its iteration is over, its next presentation, and for each
 *     transfer function the period of its last activation;
 *   for each connection: how many matrices are in flight, and when each is due; the same
 *     period for each of its input and output functions; and if it is rewired, the number of its
 *     last rewiring, how many stored draws it has, and the time of each. */
#include "engine/internal.h"
#include "engine/state.h"

static void put(GArray *counters, int64_t value) {
    g_array_append_val(counters, value);
}

static void put_chain(GArray *counters, const PwTransferChain *chain) {
    if (chain->sheet)
        g_array_append_vals(counters, chain->adapt_counters, (guint)chain->sheet->n_transfers);
}

GArray *pw_engine_counters(const PwEngine *engine) {
    GArray *counters = g_array_new(FALSE, FALSE, sizeof(int64_t));
    put(counters, engine->now);
    for (int i = 0; i < engine->model->n_sheets; i++) {
        const PwSheetClock *clock = &engine->timeline->sheets[i];
        put(counters, clock->state.activations);
        put(counters, clock->state.over);
        put(counters, clock->state.presentation);
        put_chain(counters, &engine->sheets[i].chain);
    }
    for (int i = 0; i < engine->model->n_projections; i++) {
        const GArray *due = engine->timeline->connections[i].due;
        put(counters, due->len);
        g_array_append_vals(counters, due->data, due->len);
        const PwConnection *connection = &engine->connections[i];
        put_chain(counters, &connection->input);
        put_chain(counters, &connection->output);
        if (!engine->model->projections[i].sparse.rewire_every)
            continue;
        put(counters, connection->rewirings);
        put(counters, connection->stored_draws->len);
        for (guint k = 0; k < connection->stored_draws->len; k++)
            put(counters, g_array_index(connection->stored_draws, PwStoredDraws, k).time);
    }
    return counters;
}

bool pw_engine_start_at(PwEngine *engine, PwTime time, GError **error) {
    if (time < 0 || pw_time_to_double(time) > 1e12)
        return pw_bad_input(error, "a simulation's time must be from 0 to 1e12");
    pw_engine_follow_schedule(engine, time);
    engine->now = time;
    pw_engine_set_t(engine, time);
    pw_timeline_reset(engine->timeline, time);
    for (int i = 0; i < engine->model->n_projections; i++) {
        const PwTime interval = engine->model->projections[i].sparse.rewire_every;
        engine->connections[i].rewirings = interval ? time / interval : 0;
    }
    return pw_engine_agree(engine, error);
}

bool pw_engine_expect_draws(PwEngine *engine, int projection, PwTime time, GError **error) {
    const PwConnection *connection = &engine->connections[projection];
    const size_t side = 2 * (size_t)connection->geometry.half + 1;
    const size_t units = pw_region_cells(&engine->local->weights[projection]);
    const PwStoredDraws draws = {time, pw_alloc(units, side * side * sizeof(float), error)};
    guint place = 0;
    while (place < connection->stored_draws->len &&
           g_array_index(connection->stored_draws, PwStoredDraws, place).time < time)
        place++;
    if (draws.values)
        g_array_insert_val(connection->stored_draws, place, draws);
    return draws.values;
}

typedef struct {
    const int64_t *next, *end;
    bool valid;
} Reader;

/* The next number, or `least` if it is missing or out of range. */
static int64_t take(Reader *reader, int64_t least, int64_t most) {
    reader->valid &= reader->next < reader->end && *reader->next >= least && *reader->next <= most;
    return reader->valid ? *reader->next++ : least;
}

static void restore_chain(const PwEngine *engine, PwTransferChain *chain, Reader *reader) {
    for (int i = 0; chain->sheet && i < chain->sheet->n_transfers; i++)
        chain->adapt_counters[i] = take(reader, PW_NEVER_ACTIVATED, engine->now);
}

static void restore_sheet(PwEngine *engine, int index, Reader *reader) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSheetClock *clock = &engine->timeline->sheets[index];
    clock->state.activations = (int)take(reader, 0, G_MAXINT - 1);
    clock->state.over = take(reader, 0, 1);
    /* At time 0 itself, a presentation of that time may or may not have been made. */
    PwTime latest = clock->state.presentation == 0 ? spec->period : clock->state.presentation;
    clock->state.presentation = take(reader, clock->state.presentation, latest);
    restore_chain(engine, &engine->sheets[index].chain, reader);
}

/* Each matrix is the connection's own, so that it can be set. */
static void restore_connection(PwEngine *engine, int index, Reader *reader) {
    const PwProjectionSpec *spec = &engine->model->projections[index];
    PwConnection *connection = &engine->connections[index];
    pw_hold_matrix(&connection->last, pw_sheet_instance_unused_matrix(engine, spec->from));
    for (int i = 0; i < spec->source_delays.max; i++)
        pw_hold_matrix(&connection->delays.history[i],
                       pw_sheet_instance_unused_matrix(engine, spec->from));
    PwTime due = engine->now;
    for (int64_t left = take(reader, 0, G_MAXINT); left > 0 && reader->valid; left--) {
        due = take(reader, due + 1, engine->now + spec->delay);
        g_array_append_val(engine->timeline->connections[index].due, due);
        pw_connection_send(engine, index, pw_sheet_instance_unused_matrix(engine, spec->from));
    }
    restore_chain(engine, &connection->input, reader);
    restore_chain(engine, &connection->output, reader);
    if (!spec->sparse.rewire_every)
        return;
    connection->rewirings = take(reader, 0, PW_TIME_NEVER);
    for (int64_t left = take(reader, 0, G_MAXINT); left > 0 && reader->valid; left--)
        pw_engine_expect_draws(engine, index, take(reader, 0, PW_TIME_NEVER),
                               pw_engine_errors(engine));
}

bool pw_engine_restore_counters(PwEngine *engine, const int64_t *counters, size_t count,
                                GError **error) {
    Reader reader = {counters, counters + count, true};
    if (!pw_engine_start_at(engine, take(&reader, 0, PW_TIME_NEVER), error))
        return false;
    for (int i = 0; i < engine->model->n_sheets; i++)
        restore_sheet(engine, i, &reader);
    for (int i = 0; i < engine->model->n_projections; i++)
        restore_connection(engine, i, &reader);
    if (!reader.valid || reader.next != reader.end)
        pw_bad_input(pw_engine_errors(engine), "the saved events do not fit the model");
    return pw_engine_agree(engine, error);
}
