/* Going through a field projection's weights on the host, a tile at a time. */
#include "projection/field.h"

static void furnish(PwBench *bench, const PwField *field, GError **failure) {
    size_t lines = field->store->layout->most_lines;
    /* A tile's strips can be fewer cells than the box around one of its fields. */
    size_t side = (size_t)pw_field_side(field);
    size_t box = MIN(side, (size_t)field->footprint.limits.rows) *
                 MIN(side, (size_t)field->footprint.limits.cols);
    bench->lines = PW_NEW(float, lines *PW_LANES, failure);
    bench->first = PW_NEW(float, MAX(lines, box), failure);
    bench->second = PW_NEW(float, MAX(lines, box), failure);
    bench->marks = PW_NEW(uint8_t, box, failure);
}

bool pw_field_visit(const PwField *field, uint32_t first, uint32_t end, PwTileVisitor visit,
                    void *data, bool *negative, GError **error) {
    GError *earliest = NULL;
    uint32_t earliest_tile = 0;
    const int threads = end - first > PW_TURN ? field->plan.home->threads : 1;
    /* Dealt as a response is, a tile's memory is first touched by the thread that will use it. */
    const bool all = end - first == field->store->layout->n_tiles;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the schedule reads it
    const uint32_t turn = all ? pw_layout_turn(field->store->layout, false, threads) : PW_TURN;
#pragma omp parallel num_threads(threads)
    {
        PwBench bench = {0};
        GError *failure = NULL;
        uint32_t reached = 0;
        furnish(&bench, field, &failure);
#pragma omp for schedule(static, turn) nowait
        for (uint32_t tile = first; tile < end; tile++)
            if (!failure && !visit(field, tile, &bench, data, &failure))
                reached = tile;
#pragma omp critical(pw_field_visit)
        {
            if (negative)
                *negative |= bench.negative;
            if (failure && (!earliest || reached < earliest_tile)) {
                g_clear_error(&earliest);
                earliest = g_steal_pointer(&failure);
                // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): other threads read it
                earliest_tile = reached;
            }
        }
        g_clear_error(&failure);
        g_free(bench.lines);
        g_free(bench.first);
        g_free(bench.second);
        g_free(bench.marks);
    }
    if (earliest)
        g_propagate_error(error, earliest);
    return !earliest && pw_store_is_sound(field->store, error);
}

/* Where a lane's weight from the first cell of `run` is, among its tile's lines. */
static size_t lane_start(const PwTile *tile, int lane, PwRect run) {
    PwStrip strip = tile->outline->strips[run.row - tile->origin.row];
    return ((size_t)strip.line + (size_t)(run.col - tile->origin.col - strip.col)) * PW_LANES +
           (size_t)lane;
}

void pw_field_put(const PwField *field, const PwTile *tile, int lane, PwRect box, const float *from,
                  PwBench *bench) {
    PwCell centre = field->values.centre[pw_lane_unit(tile, lane)];
    int negative = 0;
    for (int row = box.row; row < box.row + box.rows; row++) {
        PwRect run = pw_footprint_row(&field->footprint, centre, row);
        if (!run.cols)
            continue;
        const float *values = from + pw_rect_index(box, row, run.col);
        float *to = bench->lines + lane_start(tile, lane, run);
        for (size_t i = 0; i < (size_t)run.cols; i++)
            negative |= values[i] < 0;
        for (size_t i = 0; i < (size_t)run.cols; i++)
            to[i * PW_LANES] = values[i];
    }
    bench->negative |= negative;
}

void pw_field_take(const PwField *field, const PwTile *tile, int lane, const float *lines,
                   PwRect box, float *to) {
    PwCell centre = field->values.centre[pw_lane_unit(tile, lane)];
    memset(to, 0, pw_rect_cells(box) * sizeof *to);
    for (int row = box.row; row < box.row + box.rows; row++) {
        PwRect run = pw_footprint_row(&field->footprint, centre, row);
        if (!run.cols)
            continue;
        const float *from = lines + lane_start(tile, lane, run);
        float *values = to + pw_rect_index(box, row, run.col);
        for (size_t i = 0; i < (size_t)run.cols; i++)
            values[i] = from[i * PW_LANES];
    }
}

size_t pw_field_pack(const PwTile *tile, int lane, const PwActivity *source, float scale,
                     PwBench *bench) {
    size_t count = 0, line = 0;
    for (int row = 0; row < tile->outline->rows; row++) {
        const float *x = pw_strip_values(tile, row, source);
        for (int i = 0; i < tile->outline->strips[row].count; i++, line++)
            if (tile->outline->lanes[line] >> lane & 1) {
                bench->first[count] = x[i];
                bench->second[count++] = bench->lines[line * PW_LANES + (size_t)lane] * scale;
            }
    }
    return count;
}

bool pw_field_sum(const PwField *field, const PwTile *tile, uint16_t lanes, PwBench *bench,
                  GError **error) {
    PwUpdate same = {.rewritten = lanes};
    for (int lane = 0; lane < PW_LANES; lane++)
        same.keep[lane] = 1;
    field->plan.home->kernel.rewrite(tile, bench->lines, NULL, field->plan.norm == PW_NORM_L2,
                                     &same);
    for (int lane = 0; lane < PW_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        if (!isfinite(same.result[lane]))
            return pw_fail(error, "a weight is not finite");
        field->values.sum[pw_lane_unit(tile, lane)] = same.result[lane];
    }
    return true;
}
