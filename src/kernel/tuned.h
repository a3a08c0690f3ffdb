/* The tuned loops, for each instruction set's file to include once it has defined:
 *
 *   Lanes, 16 floats, with lanes_load, _store, _all, _fma, _add, _sub, _max, _abs and _flush;
 *   CHAINS: how many of them to keep in registers, which divides PW_PATCH_ROWS;
 *   lanes_select(bits, a, b): a where the lane's bit is set, else b;
 *   lanes_where_positive(test, a): a where `test` is positive, and 0 where it is +0;
 *   lanes_nonzero(a): a bit for each lane that is not 0;
 *   Picker, lanes_picker(bits) and store_picked(to, picker, a): stores the lanes whose bits are
 *     set side by side, and anything in the rest of the 16 places;
 *   store_places(to, picker, first): likewise, `first` plus the number of each such lane;
 *   copy_lines(to, cols, base): 16 of to[i] = base + cols[i].
 *
 * A kernel for half precision (see weight.h) also needs:
 *
 *   halves_load and halves_store: as lanes_load and lanes_store, for 16 PwHalf;
 *   copy_picked_halves(to, picker, from): as store_picked, from 16 PwHalf to others. */
#ifndef PW_KERNEL_TUNED_H
#define PW_KERNEL_TUNED_H

#include "kernel/tuned_weights.h"

/* List entries between a line's prefetch and its use. At most PW_OVERRUN. */
enum { AHEAD = 64 };
enum { MOST_BATCH_TILES = 128 };

/* Unless it inlines them, gcc may take functions that only prefetch to do nothing, and drop them.
 */
static inline __attribute__((always_inline)) void prefetch_line(const Weight *weights, size_t line,
                                                                PwFetch fetch) {
    if (fetch == PW_FETCH_TO_L1)
        __builtin_prefetch(weights + line * PW_LANES);
    else if (fetch == PW_FETCH_TO_L2)
        __builtin_prefetch(weights + line * PW_LANES, 0, 2);
}

static inline __attribute__((always_inline)) void
prefetch_first(const Weight *weights, const uint32_t *lines, size_t count, PwFetch fetch) {
    for (size_t i = 0; i < MIN(count, AHEAD); i++)
        prefetch_line(weights, lines[i], fetch);
}

#include "kernel/tuned_list.h"

/* A run of tiles whose lists follow one another, and how far its chains have come. */
typedef struct {
    uint32_t tile, end_tile, entry;
} Stream;

typedef struct {
    const PwTile *tiles[MOST_BATCH_TILES];
    uint32_t ends[MOST_BATCH_TILES];
    uint32_t n_tiles, count;
} Batch;

/* Lists a tile at the end of a batch, and returns whether that is now full. */
static inline bool fills_batch(Batch *batch, const PwTile *tile, const PwActivity *source,
                               const PwWorker *worker) {
    batch->count = list_sources(tile, source, worker, batch->count);
    batch->tiles[batch->n_tiles] = tile;
    batch->ends[batch->n_tiles++] = batch->count;
    return batch->count >= PW_BATCH || batch->n_tiles == MOST_BATCH_TILES;
}

static inline Lanes chain_link(const Weight *weights, const uint32_t *line, const float *value,
                               Lanes sums, PwFetch fetch) {
    prefetch_line(weights, line[AHEAD], fetch);
    return lanes_fma(weights_load(weights + (size_t)*line * PW_LANES), lanes_all(*value), sums);
}

static inline void emit_tile(const PwTile *tile, Lanes sums, const PwResponseWork *work) {
    float finished[PW_LANES];
    lanes_store(finished, sums);
    pw_work_write_output(work, tile->place, finished, PW_TILE_SIDE);
}

/* If the stream is at the end of a tile, writes that out and starts a new chain. */
static inline Lanes pass_end(Stream *stream, Lanes sums, const Batch *batch,
                             const PwResponseWork *work) {
    if (stream->entry < batch->ends[stream->tile])
        return sums;
    emit_tile(batch->tiles[stream->tile++], sums, work);
    return lanes_all(0);
}

/* Each step of a sum waits for the one before, so the batch's two halves are summed side by side.
 */
static inline __attribute__((always_inline)) void
run_halves(const Batch *batch, const Weight *weights, const PwResponseWork *work,
           const PwWorker *worker, PwFetch fetch) {
    const uint32_t *lines = worker->lines;
    const float *values = worker->values;
    *worker->lines_read += batch->count;
    uint32_t split = 0;
    while (split < batch->n_tiles && batch->ends[split] <= batch->count / 2)
        split++;
    Stream a = {0, split, 0}, b = {split, batch->n_tiles, split ? batch->ends[split - 1] : 0};
    prefetch_first(weights, lines, b.entry, fetch);
    prefetch_first(weights, lines + b.entry, batch->count - b.entry, fetch);
    Lanes sums_a = lanes_all(0), sums_b = lanes_all(0);
    while (a.tile < a.end_tile && b.tile < b.end_tile) {
        size_t steps = MIN(batch->ends[a.tile] - a.entry, batch->ends[b.tile] - b.entry);
        for (size_t i = a.entry, j = b.entry; i < a.entry + steps; i++, j++) {
            sums_a = chain_link(weights, lines + i, values + i, sums_a, fetch);
            sums_b = chain_link(weights, lines + j, values + j, sums_b, fetch);
        }
        a.entry += (uint32_t)steps;
        b.entry += (uint32_t)steps;
        sums_a = pass_end(&a, sums_a, batch, work);
        sums_b = pass_end(&b, sums_b, batch, work);
    }
    if (a.tile == a.end_tile) {
        a = b;
        sums_a = sums_b;
    }
    while (a.tile < a.end_tile) {
        for (size_t i = a.entry, end = batch->ends[a.tile]; i < end; i++)
            sums_a = chain_link(weights, lines + i, values + i, sums_a, fetch);
        a.entry = batch->ends[a.tile];
        sums_a = pass_end(&a, sums_a, batch, work);
    }
}

/* Prefetching is nearly half of the inner loop's instructions, so lines that are in L2 go without.
 */
static __attribute__((noinline)) void run_batch(const Batch *batch, const Weight *weights,
                                                const PwResponseWork *work,
                                                const PwWorker *worker) {
    if (worker->in_l2)
        run_halves(batch, weights, work, worker, PW_FETCH_NONE);
    else if (worker->fetch == PW_FETCH_TO_L1)
        run_halves(batch, weights, work, worker, PW_FETCH_TO_L1);
    else
        run_halves(batch, weights, work, worker, PW_FETCH_TO_L2);
}

#include "kernel/tuned_cache.h"
#include "kernel/tuned_dense.h"
#include "kernel/tuned_pair.h"

static void dot(const PwLayout *layout, const void *stored, const PwResponseWork *work,
                const PwWorker *worker) {
    const Weight *weights = stored;
    PwWeightCache *cache = worker->cache;
    if (!cache && pw_activity_is_dense(work->source)) {
        dot_dense(layout, weights, work, worker);
        return;
    }
    WriteCursor writer = cache ? start_writing(cache, worker) : (WriteCursor){0};
    if (cache && cache->step == PW_CACHE_FILL && worker->queue.thread == 0)
        cache->threads = worker->queue.threads;
    Batch batch;
    batch.n_tiles = batch.count = 0;
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, layout->n_tiles, &cursor);) {
        const uint32_t i = cursor.item;
        const PwTile *tile = &layout->tiles[i];
        const bool taken = pw_work_includes(work, tile->place, PW_TILE_SIDE);
        if (cache) {
            PwCachedTile *cached = &cache->tiles[i];
            if (taken &&
                (cache->step == PW_CACHE_FILL
                     ? fill_cache(&writer, tile, cached, batch.count, weights, work, worker)
                     : use_cache(&writer, tile, cached, weights, work, worker)))
                continue;
            /* Drop a tile that was not compacted with the others. It would keep a source that the
             * cache has forgotten, and count it twice if that became active again. */
            if (cache->step != PW_CACHE_USE)
                cached->lanes = 0;
        }
        if (taken && fills_batch(&batch, tile, work->source, worker)) {
            run_batch(&batch, weights, work, worker);
            batch.n_tiles = batch.count = 0;
        }
    }
    run_batch(&batch, weights, work, worker);
}

#include "kernel/tuned_convolve.h"

static void distance(const PwTile *tile, const void *stored, const PwActivity *source,
                     const float scale[PW_LANES], float sums[PW_LANES]) {
    const Weight *lines = stored;
    const uint16_t *lanes = tile->outline->lanes;
    const Lanes scales = lanes_load(scale), zero = lanes_all(0);
    Lanes total = zero;
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        const float *x = pw_strip_values(tile, strip, source);
        for (int i = 0; i < tile->outline->strips[strip].count; i++, lines += PW_LANES) {
            Lanes gap = lanes_fma(weights_load(lines), scales, lanes_all(-x[i]));
            gap = lanes_select(*lanes++, gap, zero);
            total = lanes_fma(gap, gap, total);
        }
    }
    lanes_store(sums, total);
}

#include "kernel/tuned_learn.h"

#define TUNED_KERNEL(its_name, is_available, its_half)                                             \
    {                                                                                              \
        .name = (its_name), .available = (is_available), .index = index_activity,                  \
        .list = list_activity, .dot = dot, .dot_pair = dot_pair,                                   \
        .convolve = IN_HALF ? NULL : convolve, .distance = distance, .add = add,                   \
        .rewrite = rewrite, .half = (its_half), .caches = true, .reads_dense = true,               \
        .chains = CHAINS                                                                           \
    }

#endif
