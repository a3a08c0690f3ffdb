/* Reading, writing and moving a field projection's weights. */
#include "projection/tiled.h"

static size_t tile_bytes(const PwTile *tile) {
    return tile->outline->lines * PW_LINE_BYTES;
}

/* The uncropped square around a lane's field, which is how files and kernels hold it. */
static PwRect square_of(const PwTiledProjection *tiled, const PwTile *tile, int lane) {
    PwCell centre = tiled->values.centre[pw_lane_unit(tile, lane)];
    int half = tiled->footprint.half;
    return (PwRect){centre.row - half, centre.col - half, 2 * half + 1, 2 * half + 1};
}

PwWeightStorage *pw_tiled_new_storage(const PwTiledProjection *tiled, bool uniform,
                                      GError **error) {
    g_autoptr(PwLayout) layout =
        pw_layout_new(&tiled->units, tiled->values.centre, &tiled->footprint, uniform, error);
    if (!layout)
        return NULL;
    /* An absent connection still counts in a distance. */
    layout->sparse = tiled->plan.sparse && tiled->plan.response->kind != PW_RESPONSE_DISTANCE;
    layout->half = tiled->plan.half_precision;
    return tiled->plan.backend->new_storage(tiled->plan.backend, layout, tiled->plan.name, error);
}

static void release(PwWeightStorage *storage) {
    if (storage && --storage->users == 0)
        storage->ops->free(storage);
}

void pw_tiled_release_storage(PwTiledProjection *tiled) {
    release(g_steal_pointer(&tiled->storage));
}

static bool repeat_in_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                           void *data, GError **error) {
    (void)data;
    const PwTile *tile = &tiled->storage->layout->tiles[index];
    if (tile->outline->first_tile != index)
        return true;
    memset(scratch->lines, 0, tile_bytes(tile));
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(tile, lane))
            pw_tiled_put_field(tiled, tile, lane, square_of(tiled, tile, lane),
                               tiled->shared_weights, scratch);
    if (!pw_tiled_update_sums(tiled, tile, pw_tile_marks(tile, NULL), scratch, error))
        return false;
    tiled->storage->ops->write(tiled->storage, tile, scratch->lines);
    return true;
}

bool pw_tiled_repeat_shared(PwTiledProjection *tiled, GError **error) {
    PwWeightStorage *storage = tiled->storage;
    const PwLayout *layout = storage->layout;
    if (!pw_tiled_for_each_tile(tiled, 0, layout->n_tiles, repeat_in_tile, NULL, &tiled->negative,
                                error))
        return false;
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        const PwTile *tile = &layout->tiles[i], *first = &layout->tiles[tile->outline->first_tile];
        for (int lane = 0; lane < PW_LANES; lane++)
            if (pw_lane_is_used(tile, lane)) {
                const size_t to = pw_lane_unit(tile, lane), from = pw_lane_unit(first, lane);
                tiled->values.sum[to] = tiled->values.sum[from];
                tiled->values.peak[to] = tiled->values.peak[from];
            }
    }
    return !storage->ops->set_field ||
           storage->ops->set_field(storage, tiled->shared_weights, &tiled->footprint, error);
}

/* Puts new storage in the old one's place, and returns the old one, or NULL on failure. */
static PwWeightStorage *replace_storage(PwTiledProjection *tiled, bool uniform, GError **error) {
    PwWeightStorage *old = tiled->storage, *fresh = pw_tiled_new_storage(tiled, uniform, error);
    if (!fresh)
        return NULL;
    tiled->lines_read += old->lines_read;
    tiled->storage = fresh;
    return old;
}

/* Takes the kernel, [side][side] for the footprint as it is now, and zeroes it outside the shape.
 */
static bool replace_shared(PwTiledProjection *tiled, float *shared_weights, bool normalise,
                           GError **error) {
    int side = pw_tiled_side(tiled), half = tiled->footprint.half;
    float *cell = shared_weights;
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++, cell++)
            *cell = ABS(j - half) <= tiled->footprint.reach[i] ? pw_flush(*cell) : 0;
    g_free(tiled->shared_weights);
    tiled->shared_weights = shared_weights;
    if (normalise)
        pw_tiled_normalise_shared(tiled);
    PwWeightStorage *old = replace_storage(tiled, true, error);
    release(old);
    return old && pw_tiled_repeat_shared(tiled, error);
}

bool pw_tiled_write_shared(PwProjection *base, const float *shared_weights, GError **error) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    size_t count = (size_t)pw_tiled_side(tiled) * (size_t)pw_tiled_side(tiled);
    float *copy = PW_NEW(float, count, error);
    return copy &&
           replace_shared(tiled, memcpy(copy, shared_weights, count * sizeof *copy), false, error);
}

static bool copy_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                      void *data, GError **error) {
    (void)error;
    const PwWeightStorage *old = data;
    old->ops->read(old, &old->layout->tiles[index], scratch->lines);
    tiled->storage->ops->write(tiled->storage, &tiled->storage->layout->tiles[index],
                               scratch->lines);
    return true;
}

static bool move_weights(PwTiledProjection *tiled, PwTileVisitor move, GError **error) {
    PwWeightStorage *old = replace_storage(tiled, false, error);
    bool moved =
        old && pw_tiled_for_each_tile(tiled, 0, old->layout->n_tiles, move, old, NULL, error);
    release(old);
    return moved;
}

bool pw_tiled_make_private(PwTiledProjection *tiled, GError **error) {
    if (!tiled->shared_weights && tiled->storage->users == 1)
        return true;
    if (!move_weights(tiled, copy_tile, error))
        return false;
    g_clear_pointer(&tiled->shared_weights, g_free);
    return true;
}

static bool resize_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                        void *data, GError **error) {
    const PwWeightStorage *old = data;
    const PwTile *was = &old->layout->tiles[index], *tile = &tiled->storage->layout->tiles[index];
    g_autofree float *wide = pw_alloc(tile_bytes(was), 1, error);
    if (!wide)
        return false;
    old->ops->read(old, was, wide);
    size_t line = 0;
    for (int row = 0; row < tile->outline->rows; row++) {
        PwStrip strip = tile->outline->strips[row];
        const int old_row = tile->origin.row + row - was->origin.row;
        const PwStrip before = old_row >= 0 && old_row < was->outline->rows
                                   ? was->outline->strips[old_row]
                                   : (PwStrip){0};
        int along = tile->origin.col + strip.col - was->origin.col - before.col;
        for (int i = 0; i < strip.count; i++, line++, along++) {
            const unsigned kept =
                along >= 0 && along < before.count ? tile->outline->lanes[line] : 0;
            for (size_t lane = 0; lane < PW_LANES; lane++)
                scratch->lines[line * PW_LANES + lane] =
                    kept >> lane & 1 ? wide[(before.line + (size_t)along) * PW_LANES + lane] : 0;
        }
    }
    if (!pw_tiled_update_sums(tiled, tile, pw_tile_marks(tile, NULL), scratch, error))
        return false;
    tiled->storage->ops->write(tiled->storage, tile, scratch->lines);
    return true;
}

bool pw_tiled_resize(PwProjection *base, const PwFieldGeometry *geometry, GError **error) {
    const int half = geometry->half;
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    int cut = tiled->footprint.half - half;
    PwRect was = {0, 0, pw_tiled_side(tiled), pw_tiled_side(tiled)};
    PwRect kept = {cut, cut, 2 * half + 1, 2 * half + 1};
    tiled->plan.geometry.half = half;
    tiled->plan.geometry.row_margin = geometry->row_margin;
    tiled->plan.geometry.col_margin = geometry->col_margin;
    pw_footprint_clear(&tiled->footprint);
    tiled->footprint = pw_footprint_new(&tiled->plan.geometry);
    tiled->n = pw_geometry_n_units(&tiled->plan.geometry);
    if (!tiled->shared_weights)
        return move_weights(tiled, resize_tile, error);
    float *shared_weights = PW_NEW(float, pw_rect_cells(kept), error);
    if (!shared_weights)
        return false;
    pw_rect_copy(kept, shared_weights, was, tiled->shared_weights, sizeof *shared_weights);
    return replace_shared(tiled, shared_weights, true, error);
}

typedef struct {
    PwFieldEditor editor;
    const void *data;
} Edit;

static bool edit_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                      void *data, GError **error) {
    const Edit *edit = data;
    const PwTile *tile = &tiled->storage->layout->tiles[index];
    tiled->storage->ops->read(tiled->storage, tile, scratch->lines);
    for (int lane = 0; lane < PW_LANES; lane++) {
        if (!pw_lane_is_used(tile, lane))
            continue;
        const size_t unit = pw_lane_unit(tile, lane);
        const PwCell centre = tiled->values.centre[unit];
        const PwEditedField field = {.unit = unit,
                                     .raster =
                                         pw_rect_index(pw_frame_rect(&tiled->plan.geometry.dest),
                                                       tile->corner.row + lane / PW_TILE_SIDE,
                                                       tile->corner.col + lane % PW_TILE_SIDE),
                                     .square = square_of(tiled, tile, lane),
                                     .box = pw_footprint_box(&tiled->footprint, centre),
                                     .shape = scratch->marks,
                                     .weights = scratch->first,
                                     .scale = tiled->values.scale[unit]};
        if (!pw_rect_cells(field.box))
            continue;
        pw_footprint_mark(&tiled->footprint, centre, field.box, scratch->marks);
        pw_tiled_get_field(tiled, tile, lane, scratch->lines, field.box, field.weights);
        if (!edit->editor(edit->data, &field))
            return pw_fail(error, "out of memory while changing connections");
        pw_tiled_put_field(tiled, tile, lane, field.box, field.weights, scratch);
    }
    if (!pw_tiled_update_sums(tiled, tile, pw_tile_marks(tile, NULL), scratch, error))
        return false;
    tiled->storage->ops->write(tiled->storage, tile, scratch->lines);
    return true;
}

bool pw_tiled_edit(PwProjection *base, PwFieldEditor editor, const void *data, GError **error) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    return pw_tiled_make_private(tiled, error) &&
           pw_tiled_for_each_tile(tiled, 0, tiled->storage->layout->n_tiles, edit_tile,
                                  &(Edit){editor, data}, &tiled->negative, error);
}

/* ---- Blocks of units, as files hold them ---- */

typedef struct {
    PwRect units;
    float *to;
    const float *from;
    gint differs; /* from what storage that may not be written has */
} Block;

/* Where a lane's field is in the block, or -1. */
static ptrdiff_t place_in(const Block *block, const PwTiledProjection *tiled, const PwTile *tile,
                          int lane) {
    PwRect unit = {tile->corner.row + lane / PW_TILE_SIDE, tile->corner.col + lane % PW_TILE_SIDE,
                   1, 1};
    if (!pw_lane_is_used(tile, lane) || !pw_rect_contains(block->units, unit))
        return -1;
    ptrdiff_t side = pw_tiled_side(tiled);
    return (ptrdiff_t)pw_rect_index(block->units, unit.row, unit.col) * side * side;
}

static bool is_outside(const Block *block, const PwTile *tile) {
    PwRect units = {tile->corner.row, tile->corner.col, tile->place.rows, tile->place.cols};
    return !pw_rect_cells(pw_rect_intersect(units, block->units));
}

static bool visit_block(const PwTiledProjection *tiled, Block *block, PwTileVisitor visit,
                        bool *negative, GError **error) {
    const PwRect units = block->units;
    uint32_t start = 0;
    for (int i = 0; pw_rect_cells(units) && i < tiled->units.count; i++) {
        PwRect own = tiled->units.rects[i];
        int across = (own.cols + PW_TILE_SIDE - 1) / PW_TILE_SIDE;
        if (pw_rect_contains(own, units)) {
            int first = (units.row - own.row) / PW_TILE_SIDE * across +
                        (units.col - own.col) / PW_TILE_SIDE;
            int last = (units.row + units.rows - 1 - own.row) / PW_TILE_SIDE * across +
                       (units.col + units.cols - 1 - own.col) / PW_TILE_SIDE;
            return pw_tiled_for_each_tile(tiled, start + (uint32_t)first,
                                          start + (uint32_t)last + 1, visit, block, negative,
                                          error);
        }
        start += (uint32_t)(across * ((own.rows + PW_TILE_SIDE - 1) / PW_TILE_SIDE));
    }
    return !pw_rect_cells(units) || pw_fail(error, "those units' weights are not on this rank");
}

static bool read_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                      void *data, GError **error) {
    (void)error;
    const Block *block = data;
    const PwTile *tile = &tiled->storage->layout->tiles[index];
    if (is_outside(block, tile))
        return true;
    tiled->storage->ops->read(tiled->storage, tile, scratch->lines);
    for (int lane = 0; lane < PW_LANES; lane++) {
        ptrdiff_t place = place_in(block, tiled, tile, lane);
        if (place >= 0)
            pw_tiled_get_field(tiled, tile, lane, scratch->lines, square_of(tiled, tile, lane),
                               block->to + place);
    }
    return true;
}

bool pw_tiled_read(const PwProjection *base, PwRect units, float *weights, GError **error) {
    return visit_block((const PwTiledProjection *)base, &(Block){.units = units, .to = weights},
                       read_tile, NULL, error);
}

static bool write_tile(const PwTiledProjection *tiled, uint32_t index, PwScratch *scratch,
                       void *data, GError **error) {
    Block *block = data;
    PwWeightStorage *storage = tiled->storage;
    const PwTile *tile = &storage->layout->tiles[index];
    if (is_outside(block, tile))
        return true;
    storage->ops->read(storage, tile, scratch->lines);
    g_autofree float *before =
        tiled->shared_weights ? g_memdup2(scratch->lines, tile_bytes(tile)) : NULL;
    uint16_t lanes = 0;
    for (int lane = 0; lane < PW_LANES; lane++) {
        ptrdiff_t place = place_in(block, tiled, tile, lane);
        if (place < 0)
            continue;
        pw_tiled_put_field(tiled, tile, lane, square_of(tiled, tile, lane), block->from + place,
                           scratch);
        tiled->values.scale[pw_lane_unit(tile, lane)] = 1;
        lanes |= (uint16_t)(1u << lane);
    }
    if (!pw_tiled_update_sums(tiled, tile, lanes, scratch, error))
        return false;
    if (!tiled->shared_weights)
        storage->ops->write(storage, tile, scratch->lines);
    else if (before && memcmp(before, scratch->lines, tile_bytes(tile)) != 0)
        g_atomic_int_set(&block->differs, 1);
    return true;
}

bool pw_tiled_write(PwProjection *base, PwRect units, const float *weights, GError **error) {
    PwTiledProjection *tiled = (PwTiledProjection *)base;
    Block block = {.units = units, .from = weights};
    /* Restoring the weights that uniform units have already leaves them uniform. */
    if (tiled->shared_weights) {
        if (!visit_block(tiled, &block, write_tile, &tiled->negative, error))
            return false;
        if (!block.differs)
            return true;
    }
    return pw_tiled_make_private(tiled, error) &&
           visit_block(tiled, &block, write_tile, &tiled->negative, error);
}
