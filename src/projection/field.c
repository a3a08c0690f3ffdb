/* The projection in which every unit has a field of weights: its life, and its response. */
#include "projection/field.h"

static void wrap_source(PwField *field, const PwActivity *source) {
    const PwFrame *frame = &field->plan.fields.source;
    const PwRect box = field->wrapped->window;
    for (int top = box.row - pw_wrap(box.row, frame->rows); top < box.row + box.rows;
         top += frame->rows)
        for (int left = box.col - pw_wrap(box.col, frame->cols); left < box.col + box.cols;
             left += frame->cols) {
            PwRect moved = source->window;
            moved.row += top;
            moved.col += left;
            pw_rect_copy(box, field->wrapped->dense, moved, source->dense, sizeof(float));
        }
    field->plan.home->kernel.index(field->wrapped);
}

const PwActivity *pw_field_source(PwField *field, const PwActivity *source) {
    if (!field->wrapped)
        return source;
    wrap_source(field, source);
    return field->wrapped;
}

bool pw_field_wait(PwField *field, GError **error) {
    if (field->waiting) {
        field->store->ops->finish(field->store);
        if (!field->failure)
            pw_store_is_sound(field->store, &field->failure);
    }
    field->waiting = false;
    if (!field->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&field->failure));
    return false;
}

static bool respond_custom(const PwField *field, uint32_t index, PwBench *bench, void *data,
                           GError **error) {
    (void)data;
    (void)error;
    const PwTile *tile = &field->store->layout->tiles[index];
    const PwRespondJob *job = &field->respond_job;
    field->store->ops->read(field->store, tile, bench->lines);
    for (int lane = 0; lane < PW_LANES; lane++) {
        if (!pw_lane_is_used(tile, lane))
            continue;
        size_t unit = pw_lane_unit(tile, lane);
        size_t count = pw_field_pack(tile, lane, job->source, job->scale[unit], bench);
        job->out[unit] = field->plan.response->respond(field->activation.parameters, bench->first,
                                                       bench->second, count);
    }
    return true;
}

/* Whether the store's output is the activity but for modulation. */
static bool is_plain_dot(const PwField *field) {
    return field->plan.response->kind == PW_RESPONSE_DOT && !field->plan.response->from_largest;
}

static void start_activate(PwProjection *base, const PwActivation *request) {
    PwField *field = (PwField *)base;
    const PwActivity *source = pw_field_source(field, request->source);
    bool plain = is_plain_dot(field);
    bool may_leave_out = plain && (request->keep || !(field->negative || source->negative));
    field->activation = *request;
    field->respond_job = (PwRespondJob){
        .source = source,
        .scale = field->values.scale,
        .distance = field->plan.response->kind == PW_RESPONSE_DISTANCE,
        .strength = plain ? request->strength : 1,
        .wanted = may_leave_out ? request->wanted : NULL,
        .keep = request->keep,
        .out = request->out,
    };
    if (field->plan.response->kind == PW_RESPONSE_CUSTOM) {
        pw_field_visit(field, 0, field->store->layout->n_tiles, respond_custom, NULL, NULL,
                       &field->failure);
    } else if (plain && source->count == 0 && !request->keep) {
        memset(request->out, 0, field->count * sizeof(float));
    } else {
        field->store->ops->start_respond(field->store, &field->respond_job);
        field->waiting = true;
    }
}

static void subtract_from_largest(const PwField *field, float *out) {
    float largest = -INFINITY;
    for (size_t unit = 0; unit < field->count; unit++)
        largest = out[unit] > largest ? out[unit] : largest;
    const PwLargest *sheet = &field->plan.largest;
    if (sheet->largest)
        largest = (float)sheet->largest(sheet->data, largest);
    for (size_t unit = 0; unit < field->count; unit++)
        out[unit] = largest - out[unit];
}

static bool finish_activate(PwProjection *base, GError **error) {
    PwField *field = (PwField *)base;
    const PwActivation request = field->activation;
    bool done = pw_field_wait(field, error);
    /* Even after a failure, since other holders of the sheet wait for this one's largest. */
    if (field->plan.response->from_largest)
        subtract_from_largest(field, request.out);
    if (!is_plain_dot(field))
        for (size_t unit = 0; unit < field->count; unit++)
            request.out[unit] = pw_flush(request.strength * request.out[unit]);
    if (request.modulation)
        for (size_t unit = 0; unit < field->count; unit++)
            request.out[unit] = pw_flush(request.out[unit] * request.modulation[unit]);
    return done;
}

static PwHolding holding(const PwProjection *base) {
    const PwField *field = (const PwField *)base;
    const uint64_t line_bytes = PW_LANES * sizeof(float);
    return (PwHolding){&field->units, field->values, field->plan.shared ? field->kernel : NULL,
                       field->store->layout->lines * line_bytes,
                       (field->lines_read + field->store->lines_read) * line_bytes};
}

static void free_field(PwProjection *base) {
    PwField *field = (PwField *)base;
    pw_field_wait(field, NULL);
    pw_field_release_store(field);
    pw_region_clear(&field->units);
    pw_footprint_clear(&field->footprint);
    pw_activity_free(field->wrapped);
    g_free(field->values.centre);
    g_free(field->values.scale);
    g_free(field->values.sum);
    g_free(field->values.trace);
    g_free(field->kernel);
    g_free(field->updates);
    g_free(field->learners);
    g_free(field);
}

static PwProjection *clone_field(PwProjection *base, GError **error);

static const PwProjectionOps field_ops = {
    .start_activate = start_activate,
    .finish_activate = finish_activate,
    .start_learn = pw_field_start_learn,
    .finish_learn = pw_field_finish_learn,
    .add_sums = pw_field_add_sums,
    .divide = pw_field_divide,
    .read = pw_field_read,
    .write = pw_field_write,
    .write_kernel = pw_field_write_kernel,
    .shrink = pw_field_shrink,
    .clone = clone_field,
    .holding = holding,
    .free = free_field,
};

static PwField *allocate(const PwProjectionPlan *plan, const PwRegion *units, GError **failure) {
    PwField *field = g_new0(PwField, 1);
    field->base.ops = &field_ops;
    field->plan = *plan;
    pw_region_add_all(&field->units, units);
    field->count = pw_region_cells(units);
    field->footprint = pw_footprint_new(&plan->fields);
    field->n = pw_fields_n(&plan->fields);
    field->values.scale = PW_NEW(float, field->count, failure);
    field->values.sum = PW_NEW(double, field->count, failure);
    if (plan->rule && plan->rule->traced)
        field->values.trace = PW_NEW(float, field->count, failure);
    return field;
}

static PwProjection *keep_unless_failed(PwField *field, GError *failure, GError **error) {
    if (!failure)
        return &field->base;
    g_propagate_error(error, failure);
    free_field(&field->base);
    return NULL;
}

static void *duplicate(const void *values, size_t bytes, GError **failure) {
    void *copy = values ? pw_alloc(bytes, 1, failure) : NULL;
    return copy ? memcpy(copy, values, bytes) : NULL;
}

static PwProjection *clone_field(PwProjection *base, GError **error) {
    const PwField *field = (PwField *)base;
    GError *failure = NULL;
    PwField *clone = allocate(&field->plan, &field->units, &failure);
    size_t side = (size_t)pw_field_side(field);
    clone->values.centre = duplicate(field->values.centre, field->count * sizeof(PwCell), &failure);
    clone->kernel = duplicate(field->kernel, side * side * sizeof(float), &failure);
    clone->negative = field->negative;
    clone->store = field->store;
    clone->store->users++;
    if (!failure) {
        memcpy(clone->values.scale, field->values.scale, field->count * sizeof(float));
        memcpy(clone->values.sum, field->values.sum, field->count * sizeof(double));
        if (field->values.trace)
            memcpy(clone->values.trace, field->values.trace, field->count * sizeof(float));
        if (field->wrapped)
            clone->wrapped = pw_activity_new(field->wrapped->window, &failure);
    }
    return keep_unless_failed(clone, failure, error);
}

PwProjection *pw_field_projection_new(const PwProjectionPlan *plan, const PwRegion *units,
                                      GError **error) {
    GError *failure = NULL;
    PwField *field = allocate(plan, units, &failure);
    if (!failure)
        field->values.centre = pw_fields_centres(&plan->fields, units, &failure);
    if (!failure && plan->fields.periodic) {
        PwRect box = {0};
        for (size_t unit = 0; unit < field->count; unit++)
            box = pw_rect_enclose(box,
                                  pw_footprint_box(&field->footprint, field->values.centre[unit]));
        field->wrapped = pw_activity_new(box, &failure);
    }
    if (!failure)
        pw_field_draw(field, &failure);
    return keep_unless_failed(field, failure, error);
}
