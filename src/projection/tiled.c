/* The projection that keeps its units' fields in tiles: making it, and its response. */
#include "projection/tiled.h"

static void wrap_source(PwTiledProjection *tiled, const PwActivity *source) {
    const PwFrame *frame = &tiled->plan.geometry.source;
    const PwRect box = tiled->wrapped->window;
    for (int top = box.row - pw_wrap(box.row, frame->rows); top < box.row + box.rows;
         top += frame->rows)
        for (int left = box.col - pw_wrap(box.col, frame->cols); left < box.col + box.cols;
             left += frame->cols)
            pw_region_read(&source->cells, source->dense,
                           (PwRect){box.row - top, box.col - left, box.rows, box.cols},
                           tiled->wrapped->dense, sizeof(float));
    tiled->plan.backend->kernel.index(tiled->wrapped);
}

PwActivity *pw_tiled_source(PwTiledProjection *tiled, PwActivity *source) {
    if (!tiled->wrapped)
        return source;
    wrap_source(tiled, source);
    return tiled->wrapped;
}

bool pw_tiled_wait(PwTiledProjection *tiled, GError **error) {
    if (tiled->waiting) {
        tiled->storage->ops->finish(tiled->storage);
        if (!tiled->failure)
            pw_storage_check(tiled->storage, &tiled->failure);
    }
    tiled->waiting = false;
    if (!tiled->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&tiled->failure));
    return false;
}

static bool respond_custom(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                           void *data, GError **error) {
    (void)data;
    (void)error;
    const PwTile *tile = &tiled->storage->layout->tiles[index];
    const PwResponseWork *work = &tiled->response_work;
    tiled->storage->ops->read(tiled->storage, tile, scratch->lines);
    for (int lane = 0; lane < PW_LANES; lane++) {
        if (!pw_lane_is_used(tile, lane))
            continue;
        size_t unit = pw_lane_unit(tile, lane);
        size_t count = pw_tiled_gather_field(tile, lane, work->source, work->scale[unit], scratch);
        work->out[unit] = tiled->plan.response->respond(tiled->activation.parameters,
                                                        scratch->first, scratch->second, count);
    }
    return true;
}

static void start_activate(PwProjection *base, const PwActivationRequest *request) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    PwActivity *source = pw_tiled_source(tiled, request->source);
    bool plain = base->can.sums_weighted_inputs;
    bool negative =
        tiled->negative || source->negative || (request->next && request->next->negative);
    bool may_leave_out = plain && (request->keep || !negative);
    tiled->activation = *request;
    tiled->response_work = (PwResponseWork){
        .source = source,
        .scale = tiled->values.scale,
        .distance = tiled->plan.response->kind == PW_RESPONSE_DISTANCE,
        .strength = plain ? request->strength : 1,
        .wanted = may_leave_out ? request->wanted : NULL,
        .keep = request->keep,
        .out = request->out,
        .next = request->next,
        .next_out = request->next_out,
    };
    if (tiled->plan.response->kind == PW_RESPONSE_CUSTOM) {
        pw_tiled_for_each_tile(tiled, 0, tiled->storage->layout->n_tiles, respond_custom, NULL,
                               NULL, &tiled->failure);
    } else if (plain && source->count == 0 && !request->keep && !request->next) {
        memset(request->out, 0, tiled->count * sizeof(float));
    } else {
        tiled->storage->ops->start_respond(tiled->storage, &tiled->response_work);
        tiled->waiting = true;
    }
}

static void subtract_from_largest(const PwTiledProjection *tiled, float *out) {
    float largest = -INFINITY;
    for (size_t unit = 0; unit < tiled->count; unit++)
        largest = out[unit] > largest ? out[unit] : largest;
    const PwMaxReduction *sheet = &tiled->plan.largest;
    if (sheet->largest)
        largest = (float)sheet->largest(sheet->data, largest);
    for (size_t unit = 0; unit < tiled->count; unit++)
        out[unit] = largest - out[unit];
}

static bool finish_activate(PwProjection *base, GError **error) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    const PwActivationRequest request = tiled->activation;
    bool done = pw_tiled_wait(tiled, error);
    /* Even after a failure, since other holders of the sheet wait for this one's largest. */
    if (tiled->plan.response->from_largest)
        subtract_from_largest(tiled, request.out);
    if (!base->can.sums_weighted_inputs)
        for (size_t unit = 0; unit < tiled->count; unit++)
            request.out[unit] = pw_flush(request.strength * request.out[unit]);
    if (request.modulation)
        for (size_t unit = 0; unit < tiled->count; unit++)
            request.out[unit] = pw_flush(request.out[unit] * request.modulation[unit]);
    return done;
}

static PwProjectionContents contents(const PwProjection *base) {
    const PwTiledProjection *tiled = (const PwTiledProjection *)base;
    const size_t line_bytes = pw_line_bytes(tiled->plan.half_precision);
    return (PwProjectionContents){&tiled->units,
                                  tiled->values,
                                  tiled->plan.shared ? tiled->shared_weights : NULL,
                                  pw_storage_lines(tiled->storage) * line_bytes,
                                  (tiled->lines_read + tiled->storage->lines_read) * line_bytes,
                                  tiled->negative};
}

static void free_tiled(PwProjection *base) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    pw_tiled_wait(tiled, NULL);
    pw_tiled_release_storage(tiled);
    pw_region_clear(&tiled->units);
    pw_footprint_clear(&tiled->footprint);
    pw_activity_free(tiled->wrapped);
    g_free(tiled->values.centre);
    g_free(tiled->values.scale);
    g_free(tiled->values.sum);
    g_free(tiled->values.peak);
    g_free(tiled->values.trace);
    pw_tiled_formula_clear(tiled);
    g_free(tiled->shared_weights);
    g_free(tiled->updates);
    g_free(tiled->learners);
    g_free(tiled);
}

static PwProjection *clone_tiled(PwProjection *base, GError **error);

static const PwProjectionOps tiled_ops = {
    .start_activate = start_activate,
    .finish_activate = finish_activate,
    .raise_ceilings = pw_tiled_raise_ceilings,
    .start_learn = pw_tiled_start_learn,
    .finish_learn = pw_tiled_finish_learn,
    .add_sums = pw_tiled_add_sums,
    .divide = pw_tiled_divide,
    .read = pw_tiled_read,
    .write = pw_tiled_write,
    .write_shared = pw_tiled_write_shared,
    .resize = pw_tiled_resize,
    .edit = pw_tiled_edit,
    .clone = clone_tiled,
    .contents = contents,
    .free = free_tiled,
};

static PwAbilities abilities(const PwProjectionPlan *plan) {
    const bool sums = plan->response->kind == PW_RESPONSE_DOT && !plan->response->from_largest;
    return (PwAbilities){
        .sums_weighted_inputs = sums,
        .computes_in_parts = sums && !plan->geometry.periodic,
        /* Devices do not report their peaks. */
        .has_ceilings = sums && !plan->geometry.periodic && !plan->shared &&
                        !(plan->backend && plan->backend->asynchronous),
        .unpacks_to_matrix =
            !plan->shared && !plan->geometry.periodic && plan->geometry.shape != PW_SHAPE_POINT,
        /* A device has kernels for the built-in sums and any rule's `change`, on floats, but cannot
           call C. */
        .runs_on_devices = !plan->half_precision && plan->response->kind != PW_RESPONSE_CUSTOM &&
                           !pw_plan_learns_by_field(plan),
        .learns = !plan->shared && (plan->rule || plan->norm != PW_NORM_NONE),
    };
}

static PwTiledProjection *allocate(const PwProjectionPlan *plan, const PwRegion *units,
                                   GError **failure) {
    PwTiledProjection *tiled = g_new0(PwTiledProjection, 1);
    tiled->base = (PwProjection){&tiled_ops, abilities(plan)};
    tiled->plan = *plan;
    pw_region_add_all(&tiled->units, units);
    tiled->count = pw_region_cells(units);
    tiled->footprint = pw_footprint_new(&plan->geometry);
    tiled->n = pw_geometry_n_units(&plan->geometry);
    tiled->values.scale = PW_NEW(float, tiled->count, failure);
    tiled->values.sum = PW_NEW(double, tiled->count, failure);
    tiled->values.peak = PW_NEW(float, tiled->count, failure);
    if (plan->rule && plan->rule->traced)
        tiled->values.trace = PW_NEW(float, tiled->count, failure);
    return tiled;
}

static PwProjection *keep_unless_failed(PwTiledProjection *tiled, GError *failure, GError **error) {
    if (!failure)
        return &tiled->base;
    g_propagate_error(error, failure);
    free_tiled(&tiled->base);
    return NULL;
}

static void *duplicate(const void *values, size_t bytes, GError **failure) {
    void *copy = values ? pw_alloc(bytes, 1, failure) : NULL;
    return copy ? memcpy(copy, values, bytes) : NULL;
}

static PwProjection *clone_tiled(PwProjection *base, GError **error) {
    const PwTiledProjection *tiled = (PwTiledProjection *)base;
    GError *failure = NULL;
    PwTiledProjection *clone = allocate(&tiled->plan, &tiled->units, &failure);
    size_t side = (size_t)pw_tiled_side(tiled);
    clone->values.centre = duplicate(tiled->values.centre, tiled->count * sizeof(PwCell), &failure);
    clone->shared_weights = duplicate(tiled->shared_weights, side * side * sizeof(float), &failure);
    clone->base.can = base->can;
    clone->negative = tiled->negative;
    clone->storage = tiled->storage;
    clone->storage->users++;
    if (!failure) {
        memcpy(clone->values.scale, tiled->values.scale, tiled->count * sizeof(float));
        memcpy(clone->values.sum, tiled->values.sum, tiled->count * sizeof(double));
        memcpy(clone->values.peak, tiled->values.peak, tiled->count * sizeof(float));
        if (tiled->values.trace)
            memcpy(clone->values.trace, tiled->values.trace, tiled->count * sizeof(float));
        if (tiled->plan.formula)
            pw_tiled_formula_create(clone, tiled, &failure);
        if (tiled->wrapped)
            clone->wrapped = pw_activity_new(tiled->wrapped->window, &failure);
    }
    return keep_unless_failed(clone, failure, error);
}

static PwProjection *create(const PwProjectionPlan *plan, const PwRegion *units, GError **error) {
    GError *failure = NULL;
    PwTiledProjection *tiled = allocate(plan, units, &failure);
    if (!failure)
        tiled->values.centre = pw_geometry_centres(&plan->geometry, units, &failure);
    if (!failure && plan->geometry.periodic) {
        PwRect box = {0};
        const PwFieldGeometry widest = pw_plan_widest(plan);
        g_auto(PwFootprint) footprint = pw_footprint_new(&widest);
        for (size_t unit = 0; unit < tiled->count; unit++)
            box = pw_rect_enclose(box, pw_footprint_box(&footprint, tiled->values.centre[unit]));
        tiled->wrapped = pw_activity_new(box, &failure);
    }
    if (!failure && plan->formula)
        pw_tiled_formula_create(tiled, NULL, &failure);
    if (!failure)
        pw_tiled_draw(tiled, &failure);
    return keep_unless_failed(tiled, failure, error);
}

const PwProjectionKind pw_tiled_kind = {.abilities = abilities, .create = create};
