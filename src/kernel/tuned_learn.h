/* Part of tuned.h: changing the weights. */
#ifndef PW_KERNEL_TUNED_LEARN_H
#define PW_KERNEL_TUNED_LEARN_H

/* The lanes of a line that have a connection. */
static inline uint16_t connected(uint16_t in_shape, Lanes w, bool keep_zeros) {
    return keep_zeros ? in_shape & lanes_nonzero(w) : in_shape;
}

/* Whether all of a tile's connections have positive weights. No stored weight is -0. */
static bool is_positive(const PwTile *tile, const Weight *lines, bool keep_zeros) {
    const uint16_t *lanes = tile->outline->lanes;
    Lanes negative = lanes_all(0);
    unsigned zeros = 0;
    for (size_t i = 0; i < tile->outline->lines; i++) {
        const Lanes w = weights_load(lines + i * PW_LANES);
        zeros |= lanes[i] ^ lanes_nonzero(w);
        negative = lanes_add(negative, lanes_sub(lanes_abs(w), w));
    }
    return (keep_zeros || !zeros) && !lanes_nonzero(negative);
}

/* Takes a batch's entries from `first` up to `end`. Where positive sources add to `positive`
 * weights, the weights only grow, and need no flushing, no absolute values and no mask of lanes. */
static inline __attribute__((always_inline)) void
add_to_tile(const PwTile *tile, Weight *weights, size_t first, size_t end, bool positive,
            PwUpdate *update, const PwWorker *worker, PwFetch fetch) {
    const uint32_t *listed = worker->lines, top = tile->line;
    const float *values = worker->values;
    const uint16_t *lanes = tile->outline->lanes;
    const Lanes zero = lanes_all(0);
    const Lanes input = lanes_select(update->added, lanes_load(update->input), zero);
    const bool keep_zeros = update->keep_zeros;
    uint32_t keys[PW_LANES] = {0};
    pw_rounding_keys(update->key, tile, IN_HALF ? update->added : 0, keys);
    Lanes growth = zero, peak = zero;
#pragma GCC unroll 2
    for (size_t i = first; i < end; i++) {
        prefetch_line(weights, listed[i + AHEAD], fetch);
        Weight *line = weights + (size_t)listed[i] * PW_LANES;
        const Lanes w = weights_load(line), x = lanes_all(values[i]);
        if (positive) {
            const Lanes next =
                set_weights(line, lanes_fma(lanes_where_positive(w, input), x, w), keys);
            growth = lanes_add(growth, lanes_sub(next, w));
            peak = lanes_max(next, peak);
            continue;
        }
        const Lanes step =
            lanes_select(connected(lanes[listed[i] - top], w, keep_zeros), input, zero);
        const Lanes next = set_weights(line, lanes_flush(lanes_fma(step, x, w)), keys);
        growth = lanes_add(growth, lanes_sub(lanes_abs(next), lanes_abs(w)));
        peak = lanes_max(next, peak);
    }
    float grown[PW_LANES];
    lanes_store(grown, growth);
    lanes_store(update->peak, peak);
    for (int lane = 0; lane < PW_LANES; lane++)
        update->result[lane] = grown[lane];
}

static __attribute__((noinline)) void add_to_batch(const Batch *batch, const PwLayout *layout,
                                                   Weight *weights, const PwLearningWork *work,
                                                   const PwWorker *worker) {
    prefetch_first(weights, worker->lines, batch->count, worker->fetch);
    for (uint32_t i = 0, first = 0; i < batch->n_tiles; first = batch->ends[i++]) {
        const PwTile *tile = batch->tiles[i];
        PwUpdate *update = &work->updates[tile - layout->tiles];
        uint8_t *signs = &worker->signs[tile - layout->tiles];
        if (work->source->negative)
            *signs = PW_SIGNS_MIXED;
        if (*signs == PW_SIGNS_UNKNOWN)
            *signs = is_positive(tile, weights + (size_t)tile->line * PW_LANES, update->keep_zeros)
                         ? PW_SIGNS_POSITIVE
                         : PW_SIGNS_MIXED;
        const uint32_t end = batch->ends[i];
        if (*signs == PW_SIGNS_MIXED)
            add_to_tile(tile, weights, first, end, false, update, worker, worker->fetch);
        else if (worker->fetch == PW_FETCH_TO_L1)
            add_to_tile(tile, weights, first, end, true, update, worker, PW_FETCH_TO_L1);
        else
            add_to_tile(tile, weights, first, end, true, update, worker, PW_FETCH_TO_L2);
    }
    *worker->lines_read += batch->count;
}

/* Listing many tiles at once lets the prefetches run on from each into the next. */
static void add(const PwLayout *layout, void *weights, const PwLearningWork *work,
                const PwWorker *worker) {
    Batch batch;
    batch.n_tiles = batch.count = 0;
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, work->n_tiles, &cursor);) {
        const uint32_t i = work->tiles[cursor.item];
        if (work->updates[i].added &&
            fills_batch(&batch, &layout->tiles[i], work->source, worker)) {
            add_to_batch(&batch, layout, weights, work, worker);
            batch.n_tiles = batch.count = 0;
        }
    }
    add_to_batch(&batch, layout, weights, work, worker);
}

static void rewrite(const PwTile *tile, void *stored, const PwActivity *source, bool squares,
                    PwUpdate *update) {
    const uint16_t *lanes = tile->outline->lanes;
    const Lanes zero = lanes_all(0);
    /* Lanes that are left alone get the update that changes nothing. */
    const Lanes input = lanes_select(update->rewritten, lanes_load(update->input), zero);
    const Lanes keep = lanes_select(update->rewritten, lanes_load(update->keep), lanes_all(1));
    const Lanes constant = lanes_select(update->rewritten, lanes_load(update->constant), zero);
    const bool keep_zeros = update->keep_zeros;
    Weight *lines = stored;
    uint32_t keys[PW_LANES] = {0};
    pw_rounding_keys(update->key, tile, IN_HALF ? update->rewritten : 0, keys);
    double sums[PW_LANES] = {0};
    Lanes along = zero, peak = zero;
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        const float *values = source ? pw_strip_values(tile, strip, source) : NULL;
        for (int i = 0, count = tile->outline->strips[strip].count; i < count;
             i++, lines += PW_LANES) {
            const Lanes w = weights_load(lines), kept = lanes_fma(keep, w, constant);
            Lanes next = lanes_flush(lanes_fma(input, values ? lanes_all(values[i]) : zero, kept));
            next = lanes_select(connected(*lanes++, w, keep_zeros), next, zero);
            next = set_weights(lines, next, keys);
            along = squares ? lanes_fma(next, next, along) : lanes_add(lanes_abs(next), along);
            peak = lanes_max(next, peak);
        }
        if (!pw_strip_ends_row(tile->outline, strip))
            continue;
        float row_sums[PW_LANES];
        lanes_store(row_sums, along);
        along = zero;
        for (int lane = 0; lane < PW_LANES; lane++)
            sums[lane] += row_sums[lane];
    }
    lanes_store(update->peak, lanes_select(update->rewritten, peak, lanes_load(update->peak)));
    for (int lane = 0; lane < PW_LANES; lane++)
        if (update->rewritten >> lane & 1)
            update->result[lane] = sums[lane];
}

#endif
