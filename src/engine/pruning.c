#include "engine/internal.h"
#include "formula/probe.h"

static bool has_floor(const PwEngine *engine, const PwSheetSpec *spec) {
    if (!spec->n_transfers)
        return false;
    if (spec->transfers[0].formula)
        return pw_formula_has_floor(spec->transfers[0].formula, &engine->context->env);
    const PwTransferClass *type = (const PwTransferClass *)spec->transfers[0].function.type;
    return type->sensitive && type->need == PW_TRANSFER_PLAIN;
}

bool pw_pruning_build(PwEngine *engine, int sheet, GError **error) {
    PwSheetInstance *instance = &engine->sheets[sheet];
    instance->pruning.running = -1;
    if (engine->options.no_pruning || !has_floor(engine, &engine->model->sheets[sheet]))
        return true;
    instance->pruning.waiting = g_new(int, instance->n_terms);
    instance->pruning.marks = PW_NEW(uint8_t, instance->sheet->count, error);
    return instance->pruning.marks;
}

void pw_pruning_clear(PwPruning *pruning) {
    g_free(pruning->marks);
    g_free(pruning->waiting);
}

/* A strength of 0 counts. Its sign would not say which way ceilings should go. */
static bool lowers(const PwEngine *engine, int index, double strength) {
    return pw_connection_spec(engine, index)->combine == PW_COMBINE_DIVIDE ? strength >= 0
                                                                           : strength <= 0;
}

/* Ceilings are close where the source changes a little at each step. They save most where the
 * response reaches units that nothing else excites: because it only multiplies, or because its
 * source is leaky and never silent. Local excitation does not. */
bool pw_ceilings_build(PwEngine *engine, int index, GError **error) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwConnection *connection = &engine->connections[index];
    const bool repays = spec->combine == PW_COMBINE_MULTIPLY ||
                        (spec->from != spec->to && engine->model->sheets[spec->from].continuous);
    if (!repays || !engine->sheets[spec->to].pruning.marks || !connection->can.has_ceilings ||
        !connection->can.sums_weighted_inputs || !pw_engine_has_weights_at_hand(engine))
        return true;
    pw_hold_matrix(&connection->ceilings.source, engine->sheets[spec->from].silence);
    connection->ceilings.values = PW_NEW(float, pw_connection_units(engine, index), error);
    return connection->ceilings.values;
}

void pw_ceilings_reset(PwEngine *engine, int index) {
    PwCeilings *ceilings = &engine->connections[index].ceilings;
    if (!ceilings->values)
        return;
    memset(ceilings->values, 0, pw_connection_units(engine, index) * sizeof(float));
    pw_hold_matrix(&ceilings->source,
                   engine->sheets[pw_connection_spec(engine, index)->from].silence);
}

PW_WIDE static void set_marked(float *restrict values, const uint8_t *restrict marks, float value,
                               size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = marks[i] ? value : values[i];
}

void pw_ceilings_follow_learning(PwEngine *engine, int index) {
    const PwConnection *connection = &engine->connections[index];
    if (connection->ceilings.values && connection->ceilings.source->count && connection->can.learns)
        set_marked(connection->ceilings.values,
                   engine->connections[pw_connection_spec(engine, index)->group].changed,
                   copysignf(INFINITY, (float)connection->ceilings.strength),
                   pw_connection_units(engine, index));
}

static void raise_ceilings(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    PwCeilings *ceilings = &connection->ceilings;
    if (ceilings->strength != connection->delivery.strength)
        pw_ceilings_reset(engine, index);
    ceilings->strength = connection->delivery.strength;
    connection->projection->ops->raise_ceilings(connection->projection, ceilings->source,
                                                connection->last, (float)ceilings->strength,
                                                ceilings->values);
    pw_hold_matrix(&ceilings->source, connection->last);
}

/* A unit that was not wanted may still have got its activity, if that is not 0. */
PW_WIDE static void lower_ceilings(float *restrict ceilings, const float *restrict activity,
                                   const uint8_t *restrict wanted, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float known = activity[i], old = ceilings[i];
        ceilings[i] = ((wanted[i] != 0) | (known != 0)) ? known : old;
    }
}

/* A convolution that scales is cheap, and gains more from sharing a twin's response than from a
 * search of the sheet. An input mask must be applied as it is at the delivery. */
bool pw_pruning_suits(const PwEngine *engine, int index, double strength) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwConnection *connection = &engine->connections[index];
    return engine->sheets[spec->to].pruning.marks && spec->combine != PW_COMBINE_NONE &&
           (spec->combine == PW_COMBINE_ADD || connection->twin.first < 0) &&
           (lowers(engine, index, strength) || connection->ceilings.values) &&
           engine->stop_at_input != spec->to && spec->modulator < 0 && !connection->signals &&
           connection->can.sums_weighted_inputs &&
           !pw_input_mask_varies(&engine->model->sheets[spec->to]);
}

/* Whether the run's next instant replaces the response. If so, the run must go on that far. */
static bool is_replaced_at_once(PwEngine *engine, int index) {
    const GArray *due = engine->timeline->connections[index].due;
    const PwTime next = pw_timeline_next(engine->timeline);
    if (!due->len || g_array_index(due, PwTime, 0) != next || next > engine->until ||
        next >= pw_engine_next_change(engine))
        return false;
    engine->must_reach = MAX(engine->must_reach, next);
    return true;
}

static bool may_change_sign(const PwConnection *connection) {
    return connection->last->negative ||
           connection->projection->ops->contents(connection->projection).negative;
}

bool pw_pruning_takes(PwEngine *engine, int index) {
    const PwConnection *connection = &engine->connections[index];
    const int sheet = pw_connection_spec(engine, index)->to;
    PwPruning *pruning = &engine->sheets[sheet].pruning;
    const bool learns = engine->plastic && engine->timeline->sheets[sheet].turn.learns;
    /* `must_reach` is the same on every rank, so it is set before anything local is asked. */
    if (!pruning->marks || !engine->timeline->connections[index].delivered ||
        (learns && !is_replaced_at_once(engine, index)) || connection->state != PW_DEFERRED ||
        !pw_pruning_suits(engine, index, connection->delivery.strength))
        return false;
    /* A response whose sign is in doubt is computed in full by its projection. That is too late for
     * any that were pruned before it. So where only one rank knows the weights, a sheet prunes just
     * one response. It does the same on devices, which would stand idle between rounds. */
    if (pw_engine_has_weights_at_hand(engine) ? may_change_sign(connection)
                                              : pruning->n_waiting > 0)
        return false;
    int place = pruning->n_waiting++;
    for (; place > 0 && pw_connection_cost(&engine->connections[pruning->waiting[place - 1]]) <
                            pw_connection_cost(connection);
         place--)
        pruning->waiting[place] = pruning->waiting[place - 1];
    pruning->waiting[place] = index;
    return true;
}

static bool stands_in_as_zero(const PwEngine *engine, int index) {
    return lowers(engine, index, engine->connections[index].delivery.strength);
}

/* A divisor that can reach 0 leaves no bound. */
static bool has_bounds(const PwSheetInstance *instance) {
    for (int i = 0; i < instance->n_terms; i++)
        if (instance->terms[i].combine == PW_COMBINE_DIVIDE && !(instance->terms[i].constant > 0))
            return false;
    return true;
}

void pw_pruning_begin(PwEngine *engine, int sheet) {
    PwPruning *pruning = &engine->sheets[sheet].pruning;
    while (pruning->n_waiting && !has_bounds(&engine->sheets[sheet])) {
        const int index = pruning->waiting[--pruning->n_waiting];
        pw_response_start(engine, index, NULL);
        pw_response_finish(engine, index);
    }
    for (int i = 0; i < pruning->n_waiting; i++) {
        const int index = pruning->waiting[i];
        const PwConnection *connection = &engine->connections[index];
        if (stands_in_as_zero(engine, index))
            continue;
        raise_ceilings(engine, index);
        if (connection->known_in_part)
            lower_ceilings(connection->ceilings.values, connection->activity,
                           connection->paired_units, pw_connection_units(engine, index));
    }
}

static const float *most_favourable(const PwEngine *engine, const PwPruning *pruning, int index) {
    for (int i = 0; i < pruning->n_waiting; i++)
        if (pruning->waiting[i] == index)
            return stands_in_as_zero(engine, index) ? NULL
                                                    : engine->connections[index].ceilings.values;
    return engine->connections[index].activity;
}

bool pw_pruning_start_next(PwEngine *engine, int sheet) {
    PwSheetInstance *instance = &engine->sheets[sheet];
    PwPruning *pruning = &instance->pruning;
    if (!pruning->n_waiting)
        return false;
    double start = pw_clock();
    for (int i = 0; i < instance->n_terms; i++)
        instance->terms[i].activity = most_favourable(engine, pruning, instance->order[i]);
    pw_sheet_find_sensitive(instance->sheet, instance->terms, instance->n_terms, pruning->marks);
    pw_spans_close(engine->options.spans, PW_SPAN_COMPUTE, instance->name, start, 0);
    pruning->running = pruning->waiting[--pruning->n_waiting];
    pw_response_start(engine, pruning->running, pruning->marks);
    return true;
}

void pw_pruning_finish(PwEngine *engine, int sheet) {
    PwPruning *pruning = &engine->sheets[sheet].pruning;
    const int index = pruning->running;
    if (index < 0)
        return;
    pruning->running = -1;
    pw_response_finish(engine, index);
    if (!stands_in_as_zero(engine, index))
        lower_ceilings(engine->connections[index].ceilings.values,
                       engine->connections[index].activity, pruning->marks,
                       pw_connection_units(engine, index));
}
