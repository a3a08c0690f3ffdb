#include "projection/sparse.h"

extern const PwProjectionKind pw_tiled_kind;

static bool suits(const PwProjectionPlan *plan) {
    return plan->sparse;
}

static PwAbilities abilities(const PwProjectionPlan *plan) {
    PwAbilities can = pw_tiled_kind.abilities(plan);
    can.is_sparse = true;
    can.runs_on_devices = false;
    return can;
}

static bool keep_at_random(const void *data, const PwEditedField *field) {
    const PwProjectionPlan *plan = data;
    const PwRandomKey key = {plan->draw.seed, plan->sparse_path, 1 + field->raster, 0};
    float *weight = field->weights;
    for (int row = field->box.row; row < field->box.row + field->box.rows; row++)
        for (int col = field->box.col; col < field->box.col + field->box.cols; col++, weight++)
            if (pw_random_uniform(key, pw_rect_index(field->square, row, col)) >= plan->fraction)
                *weight = 0;
    return true;
}

static PwProjection *create(const PwProjectionPlan *plan, const PwRegion *units, GError **error) {
    g_autoptr(PwProjection) projection = pw_tiled_kind.create(plan, units, error);
    if (!projection || (plan->fraction < 1 && !plan->blank &&
                        !projection->ops->edit(projection, keep_at_random, plan, error)))
        return NULL;
    projection->can = abilities(plan);
    return g_steal_pointer(&projection);
}

const PwProjectionKind pw_sparse_kind = {suits, abilities, create};

double pw_sparse_share_kept(const PwProjectionPlan *plan) {
    enum { TILES = 8, MOST_LINES = 1 << 18 };
    PwKernel kernel;
    if (!pw_kernel_choose("reference", &kernel, NULL))
        return 1;
    const PwBackend backend = pw_host_backend(&kernel, 1);
    PwProjectionPlan sample = *plan;
    sample.backend = &backend;
    sample.rule = NULL;
    sample.formula = NULL;
    const PwRect sheet = pw_frame_rect(&plan->geometry.dest);
    uint64_t lines = 0, kept_bytes = 0;
    for (int i = 0; i < TILES; i++) {
        /* Down a diagonal, which has cropped fields and whole ones. */
        const double along = (i + 0.5) / TILES / PW_TILE_SIDE;
        PwRect tile = pw_rect_intersect(sheet, (PwRect){(int)(along * sheet.rows) * PW_TILE_SIDE,
                                                        (int)(along * sheet.cols) * PW_TILE_SIDE,
                                                        PW_TILE_SIDE, PW_TILE_SIDE});
        const PwRegion units = {&tile, 1};
        PwConnectionCounts counts = {0};
        const bool counted = pw_geometry_count_connections(&plan->geometry, &units, &counts, NULL);
        pw_region_clear(&counts.reads);
        if (!counted || counts.lines > MOST_LINES)
            return 1;
        g_autoptr(PwProjection) drawn = pw_tiled_kind.create(&sample, &units, NULL);
        if (!drawn)
            return 1;
        lines += counts.lines;
        kept_bytes += drawn->ops->contents(drawn).weight_bytes;
    }
    return lines ? (double)kept_bytes / (double)(lines * pw_line_bytes(plan->half_precision)) : 1;
}

static bool remove_weak(const void *below, const PwEditedField *field) {
    for (size_t i = 0; i < pw_rect_cells(field->box); i++)
        if (fabsf(field->weights[i] * field->scale) < *(const double *)below)
            field->weights[i] = 0;
    return true;
}

bool pw_sparse_prune(PwProjection *projection, double below, GError **error) {
    return projection->ops->edit(projection, remove_weak, &below, error);
}
