#include "engine/internal.h"

static bool draw_steps(PwEngine *engine, int index, GError **error) {
    const PwSourceDelaySpec *spec = &pw_connection_spec(engine, index)->source_delays;
    PwConnection *connection = &engine->connections[index];
    const PwSheet *cells = connection->input.sheet;
    const GQuark names[] = {g_quark_from_static_string("x"), g_quark_from_static_string("y")};
    PwRandomKey key = pw_eval_random_key(engine->context, 0);
    for (size_t i = 0; i < cells->count; i++) {
        const double position[] = {cells->x[cells->col[i]], cells->y[cells->row[i]]};
        double steps;
        key.copy = 1 + pw_rect_index(pw_frame_rect(&cells->frame), cells->row[i], cells->col[i]);
        if (!pw_expr_eval(spec->steps, &(PwEnv){&engine->context->env, names, position, 2}, &key,
                          &steps, error))
            return false;
        connection->delays.steps[i] = (int32_t)CLAMP(floor(steps), 0, spec->max);
    }
    return true;
}

bool pw_source_delays_build(PwEngine *engine, int index, GError **error) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwSourceDelays *delays = &engine->connections[index].delays;
    const size_t count = engine->connections[index].input.sheet->count;
    if (!(delays->steps = PW_NEW(int32_t, count, error)) ||
        !(delays->places = PW_NEW(uint32_t, count, error)) ||
        !(delays->ends = PW_NEW(uint32_t, (size_t)spec->source_delays.max + 2, error)))
        return false;
    if (!engine->original)
        return draw_steps(engine, index, error);
    memcpy(delays->steps, engine->original->connections[index].delays.steps,
           count * sizeof(int32_t));
    return true;
}

void pw_source_delays_clear(PwSourceDelays *delays) {
    g_free(delays->steps);
    g_free(delays->history);
    g_free(delays->places);
    g_free(delays->ends);
}

/* A counting sort. */
static void sort_places(PwSourceDelays *delays, const PwSheet *cells, const PwActivity *matrix,
                        int depth) {
    uint32_t *next = memset(delays->ends, 0, ((size_t)depth + 2) * sizeof *next);
    for (size_t i = 0; i < cells->count; i++)
        next[delays->steps[i] + 1]++;
    for (int delay = 0; delay < depth; delay++)
        next[delay + 1] += next[delay];
    for (size_t i = 0; i < cells->count; i++)
        delays->places[next[delays->steps[i]]++] =
            (uint32_t)pw_activity_cell(matrix, cells->row[i], cells->col[i]);
    delays->sorted = true;
}

static void copy_places(float *restrict to, const float *restrict from, const uint32_t *places,
                        size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        to[places[i]] = from[places[i]];
}

PwActivity *pw_source_delays_apply(PwEngine *engine, int index, PwActivity *newest) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwSheet *cells = engine->connections[index].input.sheet;
    PwSourceDelays *delays = &engine->connections[index].delays;
    const int depth = spec->source_delays.max;
    if (!delays->sorted)
        sort_places(delays, cells, newest, depth);
    PwActivity *matrix = pw_sheet_instance_blank_matrix(engine, spec->from, cells->count);
    for (uint32_t delay = 0, first = 0; delay <= (uint32_t)depth; first = delays->ends[delay++])
        copy_places(matrix->dense, (delay ? delays->history[delay - 1] : newest)->dense,
                    delays->places + first, delays->ends[delay] - first);
    engine->host.kernel.index(matrix);
    for (int i = depth - 1; i >= 0; i--)
        pw_hold_matrix(&delays->history[i], i ? delays->history[i - 1] : newest);
    return matrix;
}
