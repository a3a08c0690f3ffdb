/* Reading, writing and moving a field projection's weights. */
#include "projection/field.h"

static size_t tile_bytes(const PwTile *tile) {
    return (size_t)tile->outline->lines * PW_LANES * sizeof(float);
}

/* The uncropped square around a lane's field, which is how files and kernels hold it. */
static PwRect square_of(const PwField *field, const PwTile *tile, int lane) {
    PwCell centre = field->values.centre[pw_lane_unit(tile, lane)];
    int half = field->footprint.half;
    return (PwRect){centre.row - half, centre.col - half, 2 * half + 1, 2 * half + 1};
}

PwStore *pw_field_new_store(const PwField *field, bool uniform, GError **error) {
    g_autoptr(PwLayout) layout =
        pw_layout_new(&field->units, field->values.centre, &field->footprint, uniform, error);
    return layout ? field->plan.home->new_store(field->plan.home, layout, field->plan.name, error)
                  : NULL;
}

static void release(PwStore *store) {
    if (store && --store->users == 0)
        store->ops->free(store);
}

void pw_field_release_store(PwField *field) {
    release(g_steal_pointer(&field->store));
}

static bool repeat_in_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                           GError **error) {
    (void)data;
    const PwTile *tile = &field->store->layout->tiles[index];
    if (tile->outline->first_tile != index)
        return true;
    memset(bench->lines, 0, tile_bytes(tile));
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(tile, lane))
            pw_field_put(field, tile, lane, square_of(field, tile, lane), field->kernel, bench);
    if (!pw_field_sum(field, tile, pw_tile_marks(tile, NULL), bench, error))
        return false;
    field->store->ops->write(field->store, tile, bench->lines);
    return true;
}

bool pw_field_repeat_kernel(PwField *field, GError **error) {
    PwStore *store = field->store;
    const PwLayout *layout = store->layout;
    if (!pw_field_visit(field, 0, layout->n_tiles, repeat_in_tile, NULL, &field->negative, error))
        return false;
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        const PwTile *tile = &layout->tiles[i], *first = &layout->tiles[tile->outline->first_tile];
        for (int lane = 0; lane < PW_LANES; lane++)
            if (pw_lane_is_used(tile, lane))
                field->values.sum[pw_lane_unit(tile, lane)] =
                    field->values.sum[pw_lane_unit(first, lane)];
    }
    return !store->ops->set_field ||
           store->ops->set_field(store, field->kernel, &field->footprint, error);
}

/* Puts a new store in the old one's place, and returns the old one, or NULL on failure. */
static PwStore *exchange_store(PwField *field, bool uniform, GError **error) {
    PwStore *old = field->store, *fresh = pw_field_new_store(field, uniform, error);
    if (!fresh)
        return NULL;
    field->lines_read += old->lines_read;
    field->store = fresh;
    return old;
}

/* Takes the kernel, [side][side] for the footprint as it is now, and zeroes it outside the shape.
 */
static bool replace_kernel(PwField *field, float *kernel, bool normalise, GError **error) {
    int side = pw_field_side(field), half = field->footprint.half;
    float *cell = kernel;
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++, cell++)
            *cell = ABS(j - half) <= field->footprint.reach[i] ? pw_flush(*cell) : 0;
    g_free(field->kernel);
    field->kernel = kernel;
    if (normalise)
        pw_field_normalise_kernel(field);
    PwStore *old = exchange_store(field, true, error);
    release(old);
    return old && pw_field_repeat_kernel(field, error);
}

bool pw_field_write_kernel(PwProjection *base, const float *kernel, GError **error) {
    PwField *field = (PwField *)base;
    size_t count = (size_t)pw_field_side(field) * (size_t)pw_field_side(field);
    float *copy = PW_NEW(float, count, error);
    return copy && replace_kernel(field, memcpy(copy, kernel, count * sizeof *copy), false, error);
}

static bool copy_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                      GError **error) {
    (void)error;
    const PwStore *old = data;
    old->ops->read(old, &old->layout->tiles[index], bench->lines);
    field->store->ops->write(field->store, &field->store->layout->tiles[index], bench->lines);
    return true;
}

static bool move_weights(PwField *field, PwTileVisitor move, GError **error) {
    PwStore *old = exchange_store(field, false, error);
    bool moved = old && pw_field_visit(field, 0, old->layout->n_tiles, move, old, NULL, error);
    release(old);
    return moved;
}

bool pw_field_own(PwField *field, GError **error) {
    if (!field->kernel && field->store->users == 1)
        return true;
    if (!move_weights(field, copy_tile, error))
        return false;
    g_clear_pointer(&field->kernel, g_free);
    return true;
}

static bool crop_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                      GError **error) {
    const PwStore *old = data;
    const PwTile *was = &old->layout->tiles[index], *tile = &field->store->layout->tiles[index];
    g_autofree float *wide = pw_alloc(tile_bytes(was), 1, error);
    if (!wide)
        return false;
    old->ops->read(old, was, wide);
    size_t line = 0;
    for (int row = 0; row < tile->outline->rows; row++) {
        PwStrip strip = tile->outline->strips[row];
        PwStrip before = was->outline->strips[tile->origin.row + row - was->origin.row];
        size_t from =
            before.line + (size_t)(tile->origin.col + strip.col - was->origin.col - before.col);
        for (int i = 0; i < strip.count; i++, line++, from++)
            for (size_t lane = 0; lane < PW_LANES; lane++)
                bench->lines[line * PW_LANES + lane] =
                    tile->outline->lanes[line] >> lane & 1 ? wide[from * PW_LANES + lane] : 0;
    }
    if (!pw_field_sum(field, tile, pw_tile_marks(tile, NULL), bench, error))
        return false;
    field->store->ops->write(field->store, tile, bench->lines);
    return true;
}

bool pw_field_shrink(PwProjection *base, int half, GError **error) {
    PwField *field = (PwField *)base;
    int cut = field->footprint.half - half;
    PwRect was = {0, 0, pw_field_side(field), pw_field_side(field)};
    PwRect kept = {cut, cut, 2 * half + 1, 2 * half + 1};
    field->plan.fields.half = half;
    pw_footprint_clear(&field->footprint);
    field->footprint = pw_footprint_new(&field->plan.fields);
    field->n = pw_fields_n(&field->plan.fields);
    if (!field->kernel)
        return move_weights(field, crop_tile, error);
    float *kernel = PW_NEW(float, pw_rect_cells(kept), error);
    if (!kernel)
        return false;
    pw_rect_copy(kept, kernel, was, field->kernel, sizeof *kernel);
    return replace_kernel(field, kernel, true, error);
}

/* ---- Blocks of units, as files hold them ---- */

typedef struct {
    PwRect units;
    float *to;
    const float *from;
    gint differs; /* from what a store that may not be written has */
} Block;

/* Where a lane's field is in the block, or -1. */
static ptrdiff_t place_in(const Block *block, const PwField *field, const PwTile *tile, int lane) {
    PwRect unit = {tile->corner.row + lane / PW_TILE_SIDE, tile->corner.col + lane % PW_TILE_SIDE,
                   1, 1};
    if (!pw_lane_is_used(tile, lane) || !pw_rect_contains(block->units, unit))
        return -1;
    ptrdiff_t side = pw_field_side(field);
    return (ptrdiff_t)pw_rect_index(block->units, unit.row, unit.col) * side * side;
}

static bool is_outside(const Block *block, const PwTile *tile) {
    PwRect units = {tile->corner.row, tile->corner.col, tile->place.rows, tile->place.cols};
    return !pw_rect_cells(pw_rect_intersect(units, block->units));
}

static bool visit_block(const PwField *field, Block *block, PwTileVisitor visit, bool *negative,
                        GError **error) {
    const PwRect units = block->units;
    uint32_t start = 0;
    for (int i = 0; pw_rect_cells(units) && i < field->units.count; i++) {
        PwRect own = field->units.rects[i];
        int across = (own.cols + PW_TILE_SIDE - 1) / PW_TILE_SIDE;
        if (pw_rect_contains(own, units)) {
            int first = (units.row - own.row) / PW_TILE_SIDE * across +
                        (units.col - own.col) / PW_TILE_SIDE;
            int last = (units.row + units.rows - 1 - own.row) / PW_TILE_SIDE * across +
                       (units.col + units.cols - 1 - own.col) / PW_TILE_SIDE;
            return pw_field_visit(field, start + (uint32_t)first, start + (uint32_t)last + 1, visit,
                                  block, negative, error);
        }
        start += (uint32_t)(across * ((own.rows + PW_TILE_SIDE - 1) / PW_TILE_SIDE));
    }
    return !pw_rect_cells(units) || pw_fail(error, "those units' weights are not on this rank");
}

static bool read_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                      GError **error) {
    (void)error;
    const Block *block = data;
    const PwTile *tile = &field->store->layout->tiles[index];
    if (is_outside(block, tile))
        return true;
    field->store->ops->read(field->store, tile, bench->lines);
    for (int lane = 0; lane < PW_LANES; lane++) {
        ptrdiff_t place = place_in(block, field, tile, lane);
        if (place >= 0)
            pw_field_take(field, tile, lane, bench->lines, square_of(field, tile, lane),
                          block->to + place);
    }
    return true;
}

bool pw_field_read(const PwProjection *base, PwRect units, float *weights, GError **error) {
    return visit_block((const PwField *)base, &(Block){.units = units, .to = weights}, read_tile,
                       NULL, error);
}

static bool write_tile(const PwField *field, uint32_t index, PwBench *bench, void *data,
                       GError **error) {
    Block *block = data;
    PwStore *store = field->store;
    const PwTile *tile = &store->layout->tiles[index];
    if (is_outside(block, tile))
        return true;
    store->ops->read(store, tile, bench->lines);
    g_autofree float *before = field->kernel ? g_memdup2(bench->lines, tile_bytes(tile)) : NULL;
    uint16_t lanes = 0;
    for (int lane = 0; lane < PW_LANES; lane++) {
        ptrdiff_t place = place_in(block, field, tile, lane);
        if (place < 0)
            continue;
        pw_field_put(field, tile, lane, square_of(field, tile, lane), block->from + place, bench);
        field->values.scale[pw_lane_unit(tile, lane)] = 1;
        lanes |= (uint16_t)(1u << lane);
    }
    if (!pw_field_sum(field, tile, lanes, bench, error))
        return false;
    if (!field->kernel)
        store->ops->write(store, tile, bench->lines);
    else if (before && memcmp(before, bench->lines, tile_bytes(tile)) != 0)
        g_atomic_int_set(&block->differs, 1);
    return true;
}

bool pw_field_write(PwProjection *base, PwRect units, const float *weights, GError **error) {
    PwField *field = (PwField *)base;
    Block block = {.units = units, .from = weights};
    /* Restoring the weights that uniform units have already leaves them uniform. */
    if (field->kernel) {
        if (!visit_block(field, &block, write_tile, &field->negative, error))
            return false;
        if (!block.differs)
            return true;
    }
    return pw_field_own(field, error) &&
           visit_block(field, &block, write_tile, &field->negative, error);
}
