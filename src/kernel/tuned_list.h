/* Part of tuned.h: listing the active cells of a source, and those of them that a tile reads. */
#ifndef PW_KERNEL_TUNED_LIST_H
#define PW_KERNEL_TUNED_LIST_H

#include "kernel/indexing.h"

static inline uint64_t mark_cells(const float *dense) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; i += PW_LANES)
        bits |= (uint64_t)lanes_nonzero(lanes_load(dense + i)) << i;
    return bits;
}

static void index_activity(PwActivity *activity) {
    pw_activity_index_with(activity, mark_cells);
}

static inline void list_cells(const float *dense, uint64_t bits, int col, int32_t *cols,
                              float *values) {
    for (; bits; bits >>= PW_LANES, dense += PW_LANES, col += PW_LANES) {
        const Picker picker = lanes_picker((uint16_t)bits);
        store_picked(values, picker, lanes_load(dense));
        store_places(cols, picker, col);
        values += pw_count_lanes((uint16_t)bits);
        cols += pw_count_lanes((uint16_t)bits);
    }
}

static void list_activity(PwActivity *activity) {
    pw_activity_list_with(activity, list_cells);
}

/* A source's list, and a worker's. These are copies that stores to the lists cannot alias, and so
 * stay in registers. A second source with the same index may have its values listed too. */
typedef struct {
    const int32_t *cols;
    const float *values, *second_values;
    uint32_t *to_lines;
    float *to_values, *to_second_values;
} Listing;

/* Appends the active cells under one strip. Copying whole vectors, past their end, spares a branch
 * that nobody could predict. */
static inline __attribute__((always_inline)) void append_run(Listing listing, bool has_second,
                                                             size_t count, size_t first,
                                                             size_t active, uint32_t base) {
    size_t done = 0;
    do {
        copy_lines(listing.to_lines + count + done, listing.cols + first + done, base);
        lanes_store(listing.to_values + count + done, lanes_load(listing.values + first + done));
        if (has_second)
            lanes_store(listing.to_second_values + count + done,
                        lanes_load(listing.second_values + first + done));
        done += PW_LANES;
    } while (__builtin_expect(done < active, 0));
}

/* Appends the line and the value of each active source of a tile to the `count` that are listed. */
static inline __attribute__((always_inline)) uint32_t list_strips(const PwTile *tile,
                                                                  const PwActivity *source,
                                                                  Listing listing, bool has_second,
                                                                  size_t count) {
    const PwStrip *strip = tile->outline->strips;
    const size_t stride = (size_t)source->words;
    const int strips = tile->outline->n_strips, left = tile->origin.col - source->window.col;
    if (!strips)
        return (uint32_t)count;
    const PwIndexWord *top = pw_activity_row(source, tile->origin.row);
    const uint32_t first_line = tile->line - (uint32_t)tile->origin.col;
    for (const PwStrip *stop = strip + strips; strip < stop; strip++) {
        const PwIndexWord *words = top + (size_t)strip->row * stride;
        const size_t first = pw_activity_place(words, left + strip->col);
        const size_t active = pw_activity_place(words, left + strip->col + strip->count) - first;
        append_run(listing, has_second, count, first, active,
                   first_line + strip->line - (uint32_t)strip->col);
        count += active;
    }
    return (uint32_t)count;
}

/* Whether the tile has one strip for each of at most 64 rows, and reads one word of each row. */
static inline bool is_narrow(const PwTile *tile, const PwActivity *source) {
    const PwOutline *outline = tile->outline;
    return outline->is_whole && outline->rows && outline->rows <= 64 &&
           (tile->origin.col - source->window.col) % 64 + outline->cols < 64;
}

static inline uint64_t bits_below(unsigned place) {
    return ~(UINT64_MAX << place);
}

/* As list_strips, for a narrow tile. It passes over silent rows. */
static inline uint32_t list_narrow(const PwTile *tile, const PwActivity *source, Listing listing,
                                   size_t count) {
    const PwStrip *strips = tile->outline->strips;
    const size_t stride = (size_t)source->words;
    const unsigned left = (unsigned)(tile->origin.col - source->window.col), shift = left % 64;
    const PwIndexWord *top = pw_activity_row(source, tile->origin.row) + left / 64;
    const uint64_t in_box = bits_below((unsigned)tile->outline->cols) << shift;
    uint64_t rows = 0;
    for (size_t row = (size_t)tile->outline->rows; row-- > 0;)
        rows = 2 * rows + ((top[row * stride].bits & in_box) != 0);
    const uint32_t first_line = tile->line - (uint32_t)tile->origin.col;
    for (; rows; rows &= rows - 1) {
        const size_t row = (size_t)__builtin_ctzll(rows);
        const PwStrip strip = strips[row];
        const PwIndexWord word = top[row * stride];
        const unsigned start = shift + (unsigned)strip.col;
        const size_t first =
            word.before + (size_t)__builtin_popcountll(word.bits & bits_below(start));
        const size_t active =
            (size_t)__builtin_popcountll(word.bits >> start & bits_below((unsigned)strip.count));
        append_run(listing, false, count, first, active,
                   first_line + strip.line - (uint32_t)strip.col);
        count += active;
    }
    return (uint32_t)count;
}

/* Inlined, it would be short of registers. */
static __attribute__((noinline)) uint32_t list_sources(const PwTile *tile, const PwActivity *source,
                                                       const PwWorker *worker, size_t count) {
    const Listing listing = {.cols = source->cols,
                             .values = source->values,
                             .to_lines = worker->lines,
                             .to_values = worker->values};
    return is_narrow(tile, source) ? list_narrow(tile, source, listing, count)
                                   : list_strips(tile, source, listing, false, count);
}

#endif
