/* Part of tuned.h: filling, using and compacting the cache that weight_cache.h describes. */
#ifndef PW_KERNEL_TUNED_CACHE_H
#define PW_KERNEL_TUNED_CACHE_H

/* How far ahead to prefetch: lines of weights to read, lines to write, and source numbers. These
 * are read in order, and are quickest prefetched straight into L1. On CPUs where that is true of
 * scattered lines too (PW_FETCH_TO_L1), twice LINES_AHEAD is quicker. */
enum { LINES_AHEAD = 96, KEPT_AHEAD = 32, SOURCES_AHEAD = 256 };

/* Where a thread writes its next tile while it fills or compacts the cache: offsets into `weights`
 * and `sources`, and the end of its part of `sources`. */
typedef struct {
    size_t weight;
    uint32_t source, end;
} WriteCursor;

static inline WriteCursor start_writing(const PwWeightCache *cache, const PwWorker *worker) {
    const uint32_t room = cache->room / worker->queue.threads, first = room * worker->queue.thread;
    return (WriteCursor){((size_t)first + cache->headroom) * PW_LANES, first, first + room};
}

/* Records a tile of `count` lines at the cursor, and moves the cursor past it. */
static inline void append_tile(WriteCursor *writer, PwCachedTile *cached, size_t count,
                               uint16_t lanes) {
    *cached = (PwCachedTile){writer->weight, writer->source, cached->first_value, lanes};
    writer->weight += count * pw_count_lanes(lanes);
    writer->source += (uint32_t)count + PW_STRIDE;
}

static inline void end_sources(uint16_t *end) {
    for (size_t i = 0; i < PW_STRIDE; i++)
        end[i] = PW_NO_SOURCE;
}

/* Numbers a tile's active sources by their positions in the source's index, counting from `first`.
 */
static inline void number_sources(const PwTile *tile, const PwActivity *source, uint32_t first,
                                  uint16_t *to) {
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        const PwActiveRun run = pw_strip_active(tile, strip, source);
        for (size_t done = 0; done < run.end - run.first; done += PW_LANES) {
            const uint16_t from = (uint16_t)(run.first + done - first);
#pragma omp simd
            for (int i = 0; i < PW_LANES; i++)
                to[done + (size_t)i] = (uint16_t)(from + i);
        }
        to += run.end - run.first;
    }
    end_sources(to);
}

/* Sums over the listed lines, and on the way copies the given lanes of each line to `to`. */
static inline Lanes run_and_copy(const Weight *weights, const uint32_t *lines, const float *values,
                                 size_t count, uint16_t lanes, Weight *to, PwFetch fetch) {
    const Picker picker = lanes_picker(lanes);
    const size_t width = pw_count_lanes(lanes);
    prefetch_first(weights, lines, count, fetch);
    Lanes sums = lanes_all(0);
    for (size_t i = 0; i < count; i++, to += width) {
        prefetch_line(to, AHEAD, fetch);
        sums = chain_link(weights, lines + i, values + i, sums, fetch);
        copy_picked_weights(to, picker, weights + (size_t)lines[i] * PW_LANES);
    }
    return sums;
}

/* A position in a tile's cached lines, which have `width` weights each. */
typedef struct {
    Weight *line;
    uint16_t *source;
    size_t width;
} LineCursor;

/* The running sums of a cached tile. Lanes past the lines' width hold nothing of use. */
typedef struct {
    Lanes sums;
    Picker picker; /* while compacting: the lanes to keep */
    LineCursor at, kept;
    const float *values;
    size_t ahead; /* in weights */
} Chain;

static inline __attribute__((always_inline)) void take_line(Chain *chain, const Weight *line,
                                                            size_t source, bool compact) {
    __builtin_prefetch(line + chain->ahead);
    chain->sums = lanes_fma(weights_load(line), lanes_all(chain->values[source]), chain->sums);
    if (!compact)
        return;
    LineCursor *kept = &chain->kept;
    /* A silent source is +0, so its bits tell. */
    uint32_t x;
    memcpy(&x, chain->values + source, sizeof x);
    const size_t active = x != 0;
    /* Writing falls so far behind reading that its lines have left the CPU's cache. */
    __builtin_prefetch(kept->line + (size_t)KEPT_AHEAD * PW_LANES, 1);
    copy_picked_weights(kept->line, chain->picker, line);
    *kept->source = (uint16_t)source;
    kept->source += active;
    kept->line += active * kept->width;
}

/* Adds the cached sources whose numbers are below `limit`. */
static inline __attribute__((always_inline)) void advance(Chain *chain, uint32_t limit,
                                                          bool compact) {
    LineCursor *at = &chain->at;
    for (; at->source[PW_STRIDE - 1] < limit;
         at->source += PW_STRIDE, at->line += PW_STRIDE * at->width) {
        __builtin_prefetch(at->source + SOURCES_AHEAD);
#pragma GCC unroll 4
        for (size_t i = 0; i < PW_STRIDE; i++)
            take_line(chain, at->line + i * at->width, at->source[i], compact);
    }
    for (; *at->source < limit; at->source++, at->line += at->width)
        take_line(chain, at->line, *at->source, compact);
}

/* Lists the uncached sources in a tile's fields, and their lines. Returns how many there are, up to
 * PW_MAX_UNCACHED. */
static __attribute__((noinline)) uint32_t list_uncached(const PwTile *tile,
                                                        const PwWeightCache *cache, PwRect window,
                                                        const PwUncachedSource **uncached,
                                                        uint32_t *lines) {
    const int top = tile->origin.row - window.row, left = tile->origin.col - window.col;
    const uint32_t end = cache->uncached_before[top + tile->outline->rows];
    const uint32_t cols = (uint32_t)tile->outline->cols;
    uint32_t count = 0;
    for (uint32_t i = cache->uncached_before[top]; i < end && count < PW_MAX_UNCACHED; i++) {
        const PwCell cell = cache->uncached[i].cell;
        /* On a wide sheet, most of those in its rows lie far to one side. */
        if ((uint32_t)(cell.col - left) >= cols)
            continue;
        const PwStrip strip = pw_outline_strip_at(tile->outline, cell.row - top, cell.col - left);
        const uint32_t along = (uint32_t)(cell.col - left - strip.col);
        uncached[count] = &cache->uncached[i];
        lines[count] = tile->line + strip.line + along;
        count += along < (uint32_t)strip.count;
    }
    return count;
}

/* Renumbers the lanes of `some` by their rank within `all`: 0b1000 among 0b1010 is 0b10. */
static inline uint16_t among(unsigned some, unsigned all) {
    unsigned picked = 0;
    for (unsigned place = 0; all; all &= all - 1, place++)
        picked |= (unsigned)((some & all & -all) != 0) << place;
    return (uint16_t)picked;
}

/* Spreads the sums of a narrow line back to their own lanes. The others get 0. */
static inline Lanes widen(Lanes sums, unsigned lanes) {
    if (lanes == PW_ALL_LANES)
        return sums;
    float narrow[PW_LANES], wide[PW_LANES] = {0};
    lanes_store(narrow, sums);
    for (const float *next = narrow; lanes; lanes &= lanes - 1)
        wide[__builtin_ctz(lanes)] = *next++;
    return lanes_load(wide);
}

/* Computes a cached tile. With a `writer`, it also compacts the tile to its active sources and
 * `wanted` lanes. Here and below, false means that the tile must be read from the weights. */
static inline __attribute__((always_inline)) bool
run_cached(const PwTile *tile, PwCachedTile *cached, WriteCursor *writer, uint16_t wanted,
           const Weight *weights, const PwResponseWork *work, const PwWorker *worker) {
    const PwWeightCache *cache = worker->cache;
    const PwUncachedSource *uncached[PW_MAX_UNCACHED];
    uint32_t lines[PW_MAX_UNCACHED];
    const uint32_t n_uncached = list_uncached(tile, cache, work->source->window, uncached, lines);
    if (n_uncached == PW_MAX_UNCACHED)
        return false;
    prefetch_first(weights, lines, n_uncached, worker->fetch);
    pw_work_prefetch_output(work, tile->place);

    const LineCursor start = {(Weight *)cache->weights + cached->weight,
                              cache->sources + cached->source, pw_count_lanes(cached->lanes)};
    Chain chain = {
        .sums = lanes_all(0), .at = start, .values = cache->values + cached->first_value};
    chain.ahead = (size_t)LINES_AHEAD * PW_LANES * (worker->fetch == PW_FETCH_TO_L1 ? 2 : 1);
    if (writer) {
        chain.picker = lanes_picker(among(wanted, cached->lanes));
        chain.kept = (LineCursor){(Weight *)cache->weights + writer->weight,
                                  cache->sources + writer->source, pw_count_lanes(wanted)};
    }
    const Picker picker = lanes_picker(cached->lanes);
    for (uint32_t i = 0;; i++) {
        advance(&chain, i < n_uncached ? uncached[i]->place - cached->first_value : PW_NO_SOURCE,
                writer != NULL);
        if (i == n_uncached)
            break;
        float w[PW_LANES] = {0};
        store_picked(w, picker, weights_load(weights + (size_t)lines[i] * PW_LANES));
        chain.sums = lanes_fma(lanes_load(w), lanes_all(uncached[i]->value), chain.sums);
    }
    emit_tile(tile, widen(chain.sums, cached->lanes), work);
    *worker->lines_read += (size_t)(chain.at.line - start.line) / PW_LANES + n_uncached;
    if (writer) {
        end_sources(chain.kept.source);
        append_tile(writer, cached, (size_t)(chain.kept.source - (cache->sources + writer->source)),
                    wanted);
    }
    return true;
}

/* Inlined in one function, these loops would be short of registers. */
static __attribute__((noinline)) bool stream_tile(const PwTile *tile, PwCachedTile *cached,
                                                  const Weight *weights, const PwResponseWork *work,
                                                  const PwWorker *worker) {
    return run_cached(tile, cached, NULL, 0, weights, work, worker);
}

static __attribute__((noinline, nonnull)) bool
compact_tile(const PwTile *tile, PwCachedTile *cached, WriteCursor *writer, uint16_t wanted,
             const Weight *weights, const PwResponseWork *work, const PwWorker *worker) {
    return run_cached(tile, cached, writer, wanted, weights, work, worker);
}

static bool use_cache(WriteCursor *writer, const PwTile *tile, PwCachedTile *cached,
                      const Weight *weights, const PwResponseWork *work, const PwWorker *worker) {
    const uint16_t wanted = pw_tile_marks(tile, work->wanted);
    if (wanted & ~cached->lanes)
        return false;
    if (worker->cache->step == PW_CACHE_USE)
        return stream_tile(tile, cached, weights, work, worker);
    return worker->queue.threads == worker->cache->threads &&
           compact_tile(tile, cached, writer, wanted, weights, work, worker);
}

/* The worker's list is free from entry `first` on. */
static __attribute__((noinline)) bool fill_cache(WriteCursor *writer, const PwTile *tile,
                                                 PwCachedTile *cached, uint32_t first,
                                                 const Weight *weights, const PwResponseWork *work,
                                                 const PwWorker *worker) {
    if (!tile->outline->rows)
        return false;
    const PwActivity *source = work->source;
    /* The active sources in the tile's rows, which bounds the number in its fields. */
    const uint32_t top = pw_activity_before(source, tile->origin.row);
    const uint32_t span = pw_activity_before(source, tile->origin.row + tile->outline->rows) - top;
    if (span >= PW_NO_SOURCE ||
        writer->end - writer->source <= MIN(tile->outline->lines, span) + PW_HEADROOM + PW_LANES)
        return false;
    const uint32_t count = list_sources(tile, source, worker, first) - first;
    cached->first_value = top;
    append_tile(writer, cached, count, pw_tile_marks(tile, work->wanted));
    number_sources(tile, source, top, worker->cache->sources + cached->source);
    emit_tile(tile,
              run_and_copy(weights, worker->lines + first, worker->values + first, count,
                           cached->lanes, (Weight *)worker->cache->weights + cached->weight,
                           worker->fetch),
              work);
    *worker->lines_read += count;
    return true;
}

#endif
