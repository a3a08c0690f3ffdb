/* Part of tuned.h: filling and using a pack. */
#ifndef PW_KERNEL_TUNED_PACK_H
#define PW_KERNEL_TUNED_PACK_H

/* Packed lines between one's prefetch and its use. */
enum { PACKED_AHEAD = 128 };

/* What is left of one thread's part of a pack. */
typedef struct {
    uint32_t next, end;
} Shelf;

/* Runs the tile's chain, which is entries `first` to `end` - 1 of the worker's list, and copies its
 * lines to the pack from `start` on. Returns where the next tile may start. */
static uint32_t run_and_pack(const PwTile *tile, uint32_t start, uint32_t first, uint32_t end,
                             const float *weights, const PwRespondJob *job,
                             const PwWorker *worker) {
    const PwActivity *source = job->source;
    const uint32_t *listed = worker->lines;
    const float *values = worker->values;
    for (uint32_t i = first; i < MIN(end, first + AHEAD); i++)
        __builtin_prefetch(weights + (size_t)listed[i] * PW_LANES);
    uint32_t *cells = worker->pack->cells + start;
    for (int row = 0; row < tile->outline->rows; row++) {
        PwActiveRun run = pw_strip_active(tile, row, source);
        uint32_t base = (uint32_t)pw_rect_index(source->window, tile->origin.row + row, 0);
        for (uint32_t done = 0; done < run.end - run.first; done += PW_LANES)
            copy_lines(cells + done, source->cols + run.first + done, base);
        cells += run.end - run.first;
    }
    *cells = PW_NOT_PACKED;

    float *to = worker->pack->lines + (size_t)start * PW_LANES;
    Lanes sums = lanes_all(0);
    for (size_t i = first; i < end; i++, to += PW_LANES) {
        __builtin_prefetch(weights + (size_t)listed[i + AHEAD] * PW_LANES);
        Lanes w = lanes_load(weights + (size_t)listed[i] * PW_LANES);
        lanes_store(to, w);
        sums = lanes_fma(w, lanes_all(values[i]), sums);
    }
    emit_tile(tile, sums, job);
    *worker->lines_read += end - first;
    return start + (end - first) + 1;
}

typedef struct {
    uint32_t *cell, *kept_cell;
    float *line, *kept_line;
    Lanes sums;
} Cursor;

/* Takes the chain on through the packed sources that come before `limit`. */
static inline Cursor advance(Cursor at, uint32_t limit, const float *dense, bool thin) {
    for (uint32_t cell; (cell = *at.cell) < limit; at.cell++, at.line += PW_LANES) {
        __builtin_prefetch(at.line + (size_t)PACKED_AHEAD * PW_LANES);
        float x = dense[cell];
        Lanes w = lanes_load(at.line);
        at.sums = lanes_fma(w, lanes_all(x), at.sums);
        if (thin) {
            size_t keep = x != 0;
            *at.kept_cell = cell;
            lanes_store(at.kept_line, w);
            at.kept_cell += keep;
            at.kept_line += keep * PW_LANES;
        }
    }
    return at;
}

static void run_packed(const PwTile *tile, uint32_t start, const float *weights,
                       const PwRespondJob *job, const PwWorker *worker) {
    const PwPack *pack = worker->pack;
    const PwRect window = job->source->window;
    const float *dense = job->source->dense;
    uint32_t cells[PW_MOST_WOKEN + 1], lines[PW_MOST_WOKEN], count = 0;
    const int top = tile->origin.row - window.row, left = tile->origin.col - window.col;
    const uint32_t first = tile->outline->rows ? pack->woken_before[top] : 0;
    const uint32_t end = tile->outline->rows ? pack->woken_before[top + tile->outline->rows] : 0;
    for (uint32_t i = first; i < end; i++) {
        PwCell cell = pack->woken[i];
        PwStrip strip = tile->outline->strips[cell.row - top];
        uint32_t along = (uint32_t)(cell.col - left - strip.col);
        cells[count] = (uint32_t)cell.row * (uint32_t)window.cols + (uint32_t)cell.col;
        lines[count] = tile->line + strip.line + along;
        count += along < (uint32_t)strip.count;
    }
    cells[count] = PW_NOT_PACKED;
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(weights + (size_t)lines[i] * PW_LANES);

    float *packed = pack->lines + (size_t)start * PW_LANES;
    Cursor at = {pack->cells + start, pack->cells + start, packed, packed, lanes_all(0)};
    for (uint32_t i = 0; i <= count; i++) {
        at = pack->step == PW_PACK_THIN ? advance(at, cells[i], dense, true)
                                        : advance(at, cells[i], dense, false);
        if (i < count)
            at.sums = lanes_fma(lanes_load(weights + (size_t)lines[i] * PW_LANES),
                                lanes_all(dense[cells[i]]), at.sums);
    }
    if (pack->step == PW_PACK_THIN)
        *at.kept_cell = PW_NOT_PACKED;
    emit_tile(tile, at.sums, job);
    *worker->lines_read += (uint64_t)(at.cell - (pack->cells + start)) + count;
}

#endif
