/* Going through a field projection's weights on the host, a tile at a time. */
#include "projection/tiled.h"

static void allocate_scratch(PwScratch *scratch, const PwTiledProjection *tiled, GError **failure) {
    size_t lines = tiled->storage->layout->most_lines;
    /* A tile's strips can be fewer cells than the box around one of its fields. */
    size_t side = (size_t)pw_tiled_side(tiled);
    size_t box = MIN(side, (size_t)tiled->footprint.limits.rows) *
                 MIN(side, (size_t)tiled->footprint.limits.cols);
    scratch->lines = PW_NEW(float, lines *PW_LANES, failure);
    scratch->first = PW_NEW(float, MAX(lines, box), failure);
    scratch->second = PW_NEW(float, MAX(lines, box), failure);
    scratch->marks = PW_NEW(uint8_t, box, failure);
}

bool pw_tiled_for_each_tile(const PwTiledProjection *tiled, uint32_t first, uint32_t end,
                            PwTileVisitor visit, void *data, bool *negative, GError **error) {
    GError *earliest = NULL;
    uint32_t earliest_tile = 0;
    const int threads = end - first > PW_CHUNK ? tiled->plan.backend->threads : 1;
    /* With the chunks of a response, a tile's memory is first touched by the thread that will use
     * it. */
    const bool all = end - first == tiled->storage->layout->n_tiles;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the schedule reads it
    const uint32_t chunk =
        all ? pw_layout_chunk_size(tiled->storage->layout, false, threads) : PW_CHUNK;
#pragma omp parallel num_threads(threads)
    {
        PwScratch scratch = {0};
        GError *failure = NULL;
        uint32_t reached = 0;
        allocate_scratch(&scratch, tiled, &failure);
#pragma omp for schedule(static, chunk) nowait
        for (uint32_t tile = first; tile < end; tile++)
            if (!failure && !visit(tiled, tile, &scratch, data, &failure))
                reached = tile;
#pragma omp critical(pw_tiled_for_each_tile)
        {
            if (negative)
                *negative |= scratch.negative;
            if (failure && (!earliest || reached < earliest_tile)) {
                g_clear_error(&earliest);
                earliest = g_steal_pointer(&failure);
                // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): other threads read it
                earliest_tile = reached;
            }
        }
        g_clear_error(&failure);
        g_free(scratch.lines);
        g_free(scratch.first);
        g_free(scratch.second);
        g_free(scratch.marks);
    }
    if (earliest)
        g_propagate_error(error, earliest);
    return !earliest && pw_storage_check(tiled->storage, error);
}

/* Where a lane's weight from the first cell of `run` is, among its tile's lines. */
static size_t lane_start(const PwTile *tile, int lane, PwRect run) {
    PwStrip strip = tile->outline->strips[run.row - tile->origin.row];
    return ((size_t)strip.line + (size_t)(run.col - tile->origin.col - strip.col)) * PW_LANES +
           (size_t)lane;
}

void pw_tiled_put_field(const PwTiledProjection *tiled, const PwTile *tile, int lane, PwRect box,
                        const float *from, PwScratch *scratch) {
    PwCell centre = tiled->values.centre[pw_lane_unit(tile, lane)];
    int negative = 0;
    for (int row = box.row; row < box.row + box.rows; row++) {
        PwRect run = pw_footprint_row(&tiled->footprint, centre, row);
        if (!run.cols)
            continue;
        const float *values = from + pw_rect_index(box, row, run.col);
        float *to = scratch->lines + lane_start(tile, lane, run);
        for (size_t i = 0; i < (size_t)run.cols; i++)
            negative |= values[i] < 0;
        for (size_t i = 0; i < (size_t)run.cols; i++)
            to[i * PW_LANES] = values[i];
    }
    scratch->negative |= negative;
}

void pw_tiled_get_field(const PwTiledProjection *tiled, const PwTile *tile, int lane,
                        const float *lines, PwRect box, float *to) {
    PwCell centre = tiled->values.centre[pw_lane_unit(tile, lane)];
    memset(to, 0, pw_rect_cells(box) * sizeof *to);
    for (int row = box.row; row < box.row + box.rows; row++) {
        PwRect run = pw_footprint_row(&tiled->footprint, centre, row);
        if (!run.cols)
            continue;
        const float *from = lines + lane_start(tile, lane, run);
        float *values = to + pw_rect_index(box, row, run.col);
        for (size_t i = 0; i < (size_t)run.cols; i++)
            values[i] = from[i * PW_LANES];
    }
}

size_t pw_tiled_gather_field(const PwTile *tile, int lane, const PwActivity *source, float scale,
                             PwScratch *scratch) {
    size_t count = 0, line = 0;
    for (int row = 0; row < tile->outline->rows; row++) {
        const float *x = pw_strip_values(tile, row, source);
        for (int i = 0; i < tile->outline->strips[row].count; i++, line++)
            if (tile->outline->lanes[line] >> lane & 1) {
                scratch->first[count] = x[i];
                scratch->second[count++] = scratch->lines[line * PW_LANES + (size_t)lane] * scale;
            }
    }
    return count;
}

bool pw_tiled_update_sums(const PwTiledProjection *tiled, const PwTile *tile, uint16_t lanes,
                          PwScratch *scratch, GError **error) {
    if (tiled->plan.half_precision)
        pw_half_round_all(scratch->lines, (size_t)tile->outline->lines * PW_LANES);
    PwUpdate same = {.rewritten = lanes};
    for (int lane = 0; lane < PW_LANES; lane++)
        same.keep[lane] = 1;
    tiled->plan.backend->kernel.rewrite(tile, scratch->lines, NULL, tiled->plan.norm == PW_NORM_L2,
                                        &same);
    for (int lane = 0; lane < PW_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        if (!isfinite(same.result[lane]))
            return pw_fail(error, "a weight is not finite");
        tiled->values.sum[pw_lane_unit(tile, lane)] = same.result[lane];
        tiled->values.peak[pw_lane_unit(tile, lane)] = MAX(same.peak[lane], PW_TINY);
    }
    return true;
}
