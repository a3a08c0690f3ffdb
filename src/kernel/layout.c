#include "kernel/layout.h"

#include <string.h>
#include <xxhash.h>

/* All that decides an outline, counted from the tile's origin. */
typedef struct {
    PwCell centres[PW_LANES];
    int32_t rows, cols; /* of the cropped box around the fields */
    uint32_t used;
} OutlineKey;

static guint hash_key(const void *key) {
    return (guint)XXH3_64bits(key, sizeof(OutlineKey));
}

static gboolean equal_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(OutlineKey)) == 0;
}

void pw_outline_clear(PwOutline *outline) {
    g_free(outline->strips);
    g_free(outline->row_starts);
    g_free(outline->lanes);
}

static void free_outline(void *outline) {
    pw_outline_clear(outline);
    g_free(outline);
}

static PwRect lane_row(const OutlineKey *key, const PwFootprint *footprint, int lane, int row) {
    return key->used >> lane & 1 ? pw_footprint_row(footprint, key->centres[lane], row)
                                 : (PwRect){0};
}

static bool fill_outline(PwOutline *outline, const OutlineKey *key, PwFootprint footprint,
                         GError **error) {
    footprint.limits = (PwRect){0, 0, key->rows, key->cols};
    outline->rows = outline->n_strips = key->rows;
    outline->cols = key->cols;
    outline->is_whole = true;
    if (!(outline->strips = PW_NEW(PwStrip, (size_t)key->rows, error)) ||
        !(outline->row_starts = PW_NEW(int, (size_t)key->rows + 1, error)))
        return false;
    for (int row = 0; row < key->rows; row++) {
        PwRect all = {0};
        for (int lane = 0; lane < PW_LANES; lane++)
            all = pw_rect_enclose(all, lane_row(key, &footprint, lane, row));
        outline->strips[row] = (PwStrip){row, all.col, all.cols, outline->lines};
        outline->row_starts[row + 1] = row + 1;
        outline->lines += (uint32_t)all.cols;
    }
    /* Flip a lane's bit where its run of cells starts and after it ends, then carry bits along. */
    uint16_t *lanes = outline->lanes = PW_NEW(uint16_t, (size_t)outline->lines + 1, error);
    if (!lanes)
        return false;
    for (int row = 0; row < key->rows; row++)
        for (int lane = 0; lane < PW_LANES; lane++) {
            PwRect run = lane_row(key, &footprint, lane, row);
            if (!run.cols)
                continue;
            uint32_t first =
                outline->strips[row].line + (uint32_t)(run.col - outline->strips[row].col);
            lanes[first] ^= (uint16_t)(1u << lane);
            lanes[first + (uint32_t)run.cols] ^= (uint16_t)(1u << lane);
        }
    for (uint32_t line = 1; line < outline->lines; line++)
        lanes[line] ^= lanes[line - 1];
    return true;
}

static bool add_tile(PwLayout *layout, PwTile tile, const PwCell *centres,
                     const PwFootprint *footprint, GError **error) {
    PwRect box = {0};
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(&tile, lane))
            box = pw_rect_enclose(box,
                                  pw_footprint_box(footprint, centres[pw_lane_unit(&tile, lane)]));
    if (pw_rect_cells(box) > G_MAXINT32)
        return pw_fail(error, "neighbouring units' fields lie too far apart");
    tile.origin = (PwCell){box.row, box.col};
    OutlineKey key = {.rows = box.rows, .cols = box.cols};
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(&tile, lane)) {
            PwCell centre = centres[pw_lane_unit(&tile, lane)];
            key.centres[lane] = (PwCell){centre.row - box.row, centre.col - box.col};
            key.used |= 1u << lane;
        }

    PwOutline *outline = g_hash_table_lookup(layout->outlines, &key);
    if (!outline) {
        outline = g_new0(PwOutline, 1);
        outline->first_tile = layout->n_tiles;
        g_hash_table_insert(layout->outlines, g_memdup2(&key, sizeof key), outline);
        if (!fill_outline(outline, &key, *footprint, error))
            return false;
    }
    tile.outline = outline;
    if (layout->uniform && outline->first_tile != layout->n_tiles) {
        tile.line = layout->tiles[outline->first_tile].line;
    } else {
        tile.line = layout->lines;
        if (!g_uint_checked_add(&layout->lines, layout->lines, outline->lines))
            return pw_fail(error, "one rank can hold at most 256 GiB of one projection");
    }
    layout->most_lines = MAX(layout->most_lines, outline->lines);
    layout->tiles[layout->n_tiles++] = tile;
    return true;
}

static size_t count_places(const PwRegion *units, int rows, int cols) {
    size_t count = 0;
    for (int i = 0; i < units->count; i++)
        count += (size_t)((units->rects[i].rows + rows - 1) / rows) *
                 (size_t)((units->rects[i].cols + cols - 1) / cols);
    return count;
}

static PwUnitRect place_at(PwRect block, size_t first_unit, int row, int col, int rows, int cols) {
    return (PwUnitRect){first_unit + (size_t)row * (size_t)block.cols + (size_t)col, block.cols,
                        MIN(rows, block.rows - row), MIN(cols, block.cols - col)};
}

static bool add_tiles(PwLayout *layout, const PwRegion *units, const PwCell *centres,
                      const PwFootprint *footprint, GError **error) {
    layout->tiles = PW_NEW(PwTile, count_places(units, PW_TILE_SIDE, PW_TILE_SIDE), error);
    if (!layout->tiles)
        return false;
    size_t first = 0;
    for (int i = 0; i < units->count; first += pw_rect_cells(units->rects[i++])) {
        PwRect block = units->rects[i];
        for (int row = 0; row < block.rows; row += PW_TILE_SIDE)
            for (int col = 0; col < block.cols; col += PW_TILE_SIDE) {
                PwTile tile = {.place =
                                   place_at(block, first, row, col, PW_TILE_SIDE, PW_TILE_SIDE),
                               .corner = {block.row + row, block.col + col}};
                if (!add_tile(layout, tile, centres, footprint, error))
                    return false;
            }
    }
    return true;
}

static bool centres_keep_step(const PwRegion *units, const PwCell *centres) {
    for (int i = 0; i < units->count; i++) {
        PwCell first = *centres;
        for (int row = 0; row < units->rects[i].rows; row++)
            for (int col = 0; col < units->rects[i].cols; col++, centres++)
                if (centres->row != first.row + row || centres->col != first.col + col)
                    return false;
    }
    return true;
}

static bool add_patches(PwLayout *layout, const PwRegion *units, const PwCell *centres,
                        GError **error) {
    layout->patches = PW_NEW(PwPatch, count_places(units, PW_PATCH_ROWS, PW_LANES), error);
    if (!layout->patches)
        return false;
    size_t first = 0;
    for (int i = 0; i < units->count; first += pw_rect_cells(units->rects[i++]))
        for (int row = 0; row < units->rects[i].rows; row += PW_PATCH_ROWS)
            for (int col = 0; col < units->rects[i].cols; col += PW_LANES) {
                PwUnitRect place =
                    place_at(units->rects[i], first, row, col, PW_PATCH_ROWS, PW_LANES);
                layout->patches[layout->n_patches++] = (PwPatch){place, centres[place.unit]};
            }
    return true;
}

PwLayout *pw_layout_new(const PwRegion *units, const PwCell *centres, const PwFootprint *footprint,
                        bool uniform, GError **error) {
    g_autoptr(PwLayout) layout = g_atomic_rc_box_new0(PwLayout);
    layout->n_units = pw_region_cells(units);
    layout->uniform = uniform;
    layout->outlines = g_hash_table_new_full(hash_key, equal_keys, g_free, free_outline);
    if (!add_tiles(layout, units, centres, footprint, error))
        return NULL;
    if (uniform && centres_keep_step(units, centres) && !add_patches(layout, units, centres, error))
        return NULL;
    return g_steal_pointer(&layout);
}

PwLayout *pw_layout_ref(PwLayout *layout) {
    return g_atomic_rc_box_acquire(layout);
}

static void clear_layout(void *data) {
    PwLayout *layout = data;
    g_free(layout->tiles);
    g_free(layout->patches);
    g_hash_table_unref(layout->outlines);
}

void pw_layout_unref(PwLayout *layout) {
    if (layout)
        g_atomic_rc_box_release_full(layout, clear_layout);
}

void pw_layout_load_lines(const PwLayout *layout, float *to, const void *from, size_t count) {
    if (!layout->half)
        memcpy(to, from, count * PW_LINE_BYTES);
    else
        for (size_t i = 0; i < count * PW_LANES; i++)
            to[i] = pw_half_widen(((const PwHalf *)from)[i]);
}

void pw_layout_store_lines(const PwLayout *layout, void *to, const float *from, size_t count) {
    if (!layout->half)
        memcpy(to, from, count * PW_LINE_BYTES);
    else
        for (size_t i = 0; i < count * PW_LANES; i++)
            ((PwHalf *)to)[i] = pw_half_narrow(from[i]);
}
