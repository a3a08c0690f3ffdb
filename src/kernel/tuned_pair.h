/* Part of tuned.h: the responses to two sources, for one reading of the weights. */
#ifndef PW_KERNEL_TUNED_PAIR_H
#define PW_KERNEL_TUNED_PAIR_H

/* The second source's values are listed from that entry on. */
static __attribute__((noinline)) uint32_t
list_pair(const PwTile *tile, const PwResponseWork pair[2], const PwWorker *worker, size_t second) {
    const PwActivity *source = pair[0].source;
    const Listing listing = {source->cols,  source->values, pair[1].source->values,
                             worker->lines, worker->values, worker->values + second};
    return list_strips(tile, source, listing, true, 0);
}

static void dot_pair(const PwLayout *layout, const void *stored, const PwResponseWork pair[2],
                     const PwWorker *worker) {
    const Weight *weights = stored;
    const size_t second = pw_list_room(layout) / 2;
    const uint32_t *lines = worker->lines;
    const float *values = worker->values;
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, layout->n_tiles, &cursor);) {
        const PwTile *tile = &layout->tiles[cursor.item];
        const bool taken = pw_work_includes(&pair[0], tile->place, PW_TILE_SIDE);
        if (!pw_work_includes(&pair[1], tile->place, PW_TILE_SIDE) || !taken)
            continue;
        const size_t count = list_pair(tile, pair, worker, second);
        prefetch_first(weights, lines, count, PW_FETCH_TO_L2);
        Lanes sums_a = lanes_all(0), sums_b = lanes_all(0);
        for (size_t i = 0; i < count; i++) {
            prefetch_line(weights, lines[i + AHEAD], PW_FETCH_TO_L2);
            const Lanes w = weights_load(weights + (size_t)lines[i] * PW_LANES);
            sums_a = lanes_fma(w, lanes_all(values[i]), sums_a);
            sums_b = lanes_fma(w, lanes_all(values[second + i]), sums_b);
        }
        emit_tile(tile, sums_a, &pair[0]);
        emit_tile(tile, sums_b, &pair[1]);
        *worker->lines_read += count;
    }
}

#endif
