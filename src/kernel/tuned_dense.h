/* Part of tuned.h: the response to a source that is mostly active. Reading all of a tile's lines in
 * order is then quicker than listing the active ones. A silent cell adds 0 to each sum. */
#ifndef PW_KERNEL_TUNED_DENSE_H
#define PW_KERNEL_TUNED_DENSE_H

enum { DENSE_AHEAD = 24 }; /* in lines */

/* Copies the source's value for each of a tile's lines. It may write up to PW_LANES more. */
static inline void gather_sources(const PwTile *tile, const PwActivity *source, float *values) {
    const PwStrip *strip = tile->outline->strips;
    const ptrdiff_t stride = source->window.cols;
    const float *dense = source->dense;
    const ptrdiff_t corner =
        (tile->origin.row - source->window.row) * stride + tile->origin.col - source->window.col;
    for (const PwStrip *stop = strip + tile->outline->n_strips; strip < stop; strip++) {
        const float *from = dense + (corner + strip->row * stride + strip->col);
        float *to = values + strip->line;
        for (int done = 0, count = strip->count; done < count; done += PW_LANES)
            lanes_store(to + done, lanes_load(from + done));
    }
}

static inline Lanes dense_link(const Weight *lines, const float *values, size_t i, Lanes sums) {
    __builtin_prefetch(lines + (i + DENSE_AHEAD) * PW_LANES);
    return lanes_fma(weights_load(lines + i * PW_LANES), lanes_all(values[i]), sums);
}

/* A tile whose sum is under way. */
typedef struct {
    const PwTile *tile; /* NULL if there was none left */
    const Weight *lines;
    const float *values;
    size_t count;
} DenseTile;

static inline DenseTile next_dense_tile(const PwLayout *layout, const Weight *weights,
                                        const PwResponseWork *work, const PwWorker *worker,
                                        PwWorkCursor *cursor, float *values) {
    while (pw_work_queue_next(&worker->queue, layout->n_tiles, cursor)) {
        const PwTile *tile = &layout->tiles[cursor->item];
        if (!pw_work_includes(work, tile->place, PW_TILE_SIDE))
            continue;
        const Weight *lines = weights + (size_t)tile->line * PW_LANES;
        for (size_t i = 0; i < DENSE_AHEAD; i++)
            __builtin_prefetch(lines + i * PW_LANES);
        gather_sources(tile, work->source, values);
        *worker->lines_read += tile->outline->lines;
        return (DenseTile){tile, lines, values, tile->outline->lines};
    }
    return (DenseTile){0};
}

static inline void finish_dense_tile(DenseTile tile, size_t done, Lanes sums,
                                     const PwResponseWork *work) {
    for (size_t i = done; i < tile.count; i++)
        sums = dense_link(tile.lines, tile.values, i, sums);
    emit_tile(tile.tile, sums, work);
}

/* Each step of a sum waits for the one before, so two tiles go side by side. */
static __attribute__((noinline)) void dot_dense(const PwLayout *layout, const Weight *weights,
                                                const PwResponseWork *work,
                                                const PwWorker *worker) {
    float *second = worker->values + pw_list_room(layout) / 2;
    for (PwWorkCursor cursor = {0};;) {
        const DenseTile a = next_dense_tile(layout, weights, work, worker, &cursor, worker->values);
        if (!a.tile)
            return;
        const DenseTile b = next_dense_tile(layout, weights, work, worker, &cursor, second);
        const size_t both = MIN(a.count, b.count);
        Lanes sums_a = lanes_all(0), sums_b = lanes_all(0);
#pragma GCC unroll 2
        for (size_t i = 0; i < both; i++) {
            sums_a = dense_link(a.lines, a.values, i, sums_a);
            sums_b = dense_link(b.lines, b.values, i, sums_b);
        }
        finish_dense_tile(a, both, sums_a, work);
        if (!b.tile)
            return;
        finish_dense_tile(b, both, sums_b, work);
    }
}

#endif
