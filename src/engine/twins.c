#include "engine/internal.h"

/* Its response must be complete once it has been started, and stay as it is. Output functions would
 * change it, and rule out `sums_weighted_inputs`. */
static bool may_have_twins(const PwEngine *engine, int index) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwConnection *connection = &engine->connections[index];
    return spec->shared && connection->can.sums_weighted_inputs && !connection->modulation &&
           !connection->input.sheet && !engine->model->sheets[spec->to].input_mask &&
           pw_connection_units(engine, index) && pw_engine_has_weights_at_hand(engine) &&
           !engine->host.kernel.blas && !engine->options.no_pruning;
}

static PwProjectionContents contents_of(const PwEngine *engine, int index) {
    const PwProjection *projection = engine->connections[index].projection;
    return projection->ops->contents(projection);
}

static bool have_same_units(const PwEngine *engine, int a, int b) {
    const size_t count = pw_connection_units(engine, a);
    const PwUnitValues x = contents_of(engine, a).values, y = contents_of(engine, b).values;
    return count == pw_connection_units(engine, b) &&
           memcmp(x.centre, y.centre, count * sizeof *x.centre) == 0 &&
           memcmp(x.scale, y.scale, count * sizeof *x.scale) == 0;
}

/* Cells outside a field's shape have weights of 0, so the shapes need no comparing. */
static bool have_same_weights(const PwEngine *engine, int a, int b, float sign) {
    const float *x = contents_of(engine, a).shared_weights,
                *y = contents_of(engine, b).shared_weights;
    const size_t side = 2 * (size_t)engine->connections[a].geometry.half + 1;
    for (size_t i = 0; i < side * side; i++)
        if (x[i] != sign * y[i])
            return false;
    return true;
}

static void find_first_twin(PwEngine *engine, int index) {
    const PwFieldGeometry *own = &engine->connections[index].geometry;
    for (int i = 0; i < index; i++) {
        PwTwin *other = &engine->connections[i].twin;
        const PwFieldGeometry *geometry = &engine->connections[i].geometry;
        if (pw_connection_spec(engine, i)->from != pw_connection_spec(engine, index)->from ||
            (other->first >= 0 && other->first != i) || !may_have_twins(engine, i) ||
            geometry->half != own->half || geometry->periodic != own->periodic)
            continue;
        const bool opposite = !have_same_weights(engine, i, index, 1);
        if ((opposite && !have_same_weights(engine, i, index, -1)) ||
            !have_same_units(engine, i, index))
            continue;
        other->first = i;
        engine->connections[index].twin = (PwTwin){.first = i, .opposite = opposite};
        return;
    }
}

void pw_twins_find(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_projections; i++) {
        engine->connections[i].twin = (PwTwin){.first = -1};
        if (may_have_twins(engine, i) && !engine->failure)
            find_first_twin(engine, i);
    }
}

void pw_twins_forget(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_projections; i++)
        engine->connections[i].twin.source = NULL;
}

/* Subtracting from 0 gives no -0. */
PW_WIDE static void negate(float *restrict to, const float *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = 0 - from[i];
}

void pw_twins_start_activate(PwEngine *engine, int index, const PwActivationRequest *request) {
    PwConnection *connection = &engine->connections[index];
    PwTwin *twin = &connection->twin;
    PwTwin *first = twin->first >= 0 ? &engine->connections[twin->first].twin : NULL;
    twin->copied =
        first && first->source == request->source && first->strength == request->strength;
    if (twin->copied && first->response_opposite != twin->opposite) {
        negate(request->out, first->response, pw_connection_units(engine, index));
    } else if (twin->copied) {
        memmove(request->out, first->response, pw_connection_units(engine, index) * sizeof(float));
    } else {
        connection->projection->ops->start_activate(connection->projection, request);
        if (!first || request->wanted || request->source->incomplete)
            return;
        first->source = request->source;
        first->strength = request->strength;
        first->response = request->out;
        first->response_opposite = twin->opposite;
    }
}

void pw_twins_finish_activate(PwEngine *engine, int index, GError **error) {
    PwConnection *connection = &engine->connections[index];
    if (!connection->twin.copied)
        connection->projection->ops->finish_activate(connection->projection, error);
}
