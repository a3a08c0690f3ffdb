/* A field projection's initial weights. */
#include "projection/field.h"

bool pw_plan_is_uniform(const PwProjectionPlan *plan) {
    return plan->shared || (!plan->plastic && pw_fields_are_aligned(&plan->fields) &&
                            pw_pattern_is_pointwise(plan->weights));
}

typedef struct {
    const PwField *field;
    const PwStencil *stencil; /* NULL if each unit draws its own */
    bool on_cell;             /* whether a unit's position is its centre cell's own centre */
} Drawing;

/* Renders the part `box` of the field that has that centre, for a unit at (x, y). */
static bool render(const Drawing *drawing, const PwStencil *stencil, PwCell centre, PwRect box,
                   double x, double y, uint64_t unit, uint8_t *marks, float *out, GError **error) {
    const PwField *field = drawing->field;
    const PwFrame *source = &field->plan.fields.source;
    g_autofree double *xs = g_new(double, (size_t)box.cols + (size_t)box.rows);
    double *ys = xs + box.cols;
    /* Exact offsets, where they apply, give every unit the same bits. */
    for (int i = 0; i < box.cols; i++)
        xs[i] = drawing->on_cell ? (box.col + i - centre.col) / source->density
                                 : pw_frame_x(source, box.col + i) - x;
    for (int i = 0; i < box.rows; i++)
        ys[i] = drawing->on_cell ? (centre.row - box.row - i) / source->density
                                 : pw_frame_y(source, box.row + i) - y;
    PwFootprint footprint = field->footprint;
    footprint.limits = box;
    memset(marks, 0, pw_rect_cells(box));
    for (int row = box.row; row < box.row + box.rows; row++) {
        PwRect run = pw_footprint_row(&footprint, centre, row);
        if (run.cols)
            memset(marks + pw_rect_index(box, row, run.col), 1, (size_t)run.cols);
    }
    PwCanvas canvas = {.x = xs,
                       .y = ys,
                       .rows = box.rows,
                       .cols = box.cols,
                       .density = source->density,
                       .shape = marks,
                       .unit = unit};
    return pw_stencil_render(stencil, &canvas, (PwRect){0, 0, box.rows, box.cols}, out) ||
           pw_fail(error, "out of memory while drawing weights");
}

static bool draw_lane(const Drawing *drawing, const PwTile *tile, int lane, PwBench *bench,
                      GError **error) {
    const PwField *field = drawing->field;
    const PwProjectionPlan *plan = &field->plan;
    PwCell unit = {tile->corner.row + lane / PW_TILE_SIDE, tile->corner.col + lane % PW_TILE_SIDE};
    PwCell centre = field->values.centre[pw_lane_unit(tile, lane)];
    PwRect box = pw_footprint_box(&field->footprint, centre);
    if (!pw_rect_cells(box))
        return true;
    PwRandomKey draw = plan->draw;
    draw.copy = 1 + pw_rect_index(pw_frame_rect(&plan->fields.dest), unit.row, unit.col);
    g_autoptr(PwStencil) own = NULL;
    if (!drawing->stencil && !(own = pw_pattern_draw(plan->weights, plan->fields.env, draw, error)))
        return false;
    double x, y;
    if (!pw_fields_position(&plan->fields, unit, &x, &y, error) ||
        !render(drawing, own ? own : drawing->stencil, centre, box, x, y, draw.copy, bench->marks,
                bench->first, error))
        return false;
    pw_field_put(field, tile, lane, box, bench->first, bench);
    return true;
}

static bool draw_tile(const PwField *field, uint32_t index, PwBench *bench, void *drawing,
                      GError **error) {
    const PwTile *tile = &field->store->layout->tiles[index];
    memset(bench->lines, 0, (size_t)tile->outline->lines * PW_LANES * sizeof(float));
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(tile, lane) && !draw_lane(drawing, tile, lane, bench, error))
            return false;
    if (!pw_field_sum(field, tile, pw_tile_marks(tile, NULL), bench, error))
        return false;
    field->store->ops->write(field->store, tile, bench->lines);
    return true;
}

void pw_field_normalise_kernel(PwField *field) {
    const PwNorm norm = field->plan.norm;
    if (!field->plan.shared || norm == PW_NORM_NONE)
        return;
    float *kernel = field->kernel;
    size_t count = (size_t)pw_field_side(field) * (size_t)pw_field_side(field);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += norm == PW_NORM_L2 ? (double)kernel[i] * kernel[i] : fabs((double)kernel[i]);
    double divisor = norm == PW_NORM_L2 ? sqrt(sum) : sum;
    for (size_t i = 0; divisor > 0 && i < count; i++)
        kernel[i] = pw_flush((float)(kernel[i] / divisor));
}

static bool draw_kernel(PwField *field, const Drawing *drawing, GError **error) {
    int half = field->footprint.half, side = pw_field_side(field);
    PwRect box = {0, 0, side, side};
    g_autofree uint8_t *marks = PW_NEW(uint8_t, pw_rect_cells(box), error);
    if (!marks || !(field->kernel = PW_NEW(float, pw_rect_cells(box), error)) ||
        !render(drawing, drawing->stencil, (PwCell){half, half}, box, 0, 0, 1, marks, field->kernel,
                error))
        return false;
    pw_field_normalise_kernel(field);
    return true;
}

bool pw_field_draw(PwField *field, GError **error) {
    const PwProjectionPlan *plan = &field->plan;
    bool uniform = pw_plan_is_uniform(plan);
    for (size_t unit = 0; unit < field->count; unit++)
        field->values.scale[unit] = 1;
    g_autoptr(PwStencil) common = NULL;
    if ((uniform || !pw_pattern_is_random(plan->weights)) &&
        !(common = pw_pattern_draw(plan->weights, plan->fields.env, plan->draw, error)))
        return false;
    Drawing drawing = {field, common, plan->shared || pw_fields_are_aligned(&plan->fields)};
    if (uniform && !draw_kernel(field, &drawing, error))
        return false;
    if (!(field->store = pw_field_new_store(field, uniform, error)))
        return false;
    if (uniform)
        return pw_field_repeat_kernel(field, error);
    return plan->blank || pw_field_visit(field, 0, field->store->layout->n_tiles, draw_tile,
                                         &drawing, &field->negative, error);
}
