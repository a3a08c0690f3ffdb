/* The portable kernel, and the definition that the others must equal. A unit's sum is one "chain":
 * sum = fma(w, x, sum) for each source in raster order. Vector lanes hold different units, so the
 * vector width cannot change the order of a sum. */
#include "kernel/indexing.h"
#include "kernel/weight.h"

static inline float value_of(Weight weight) {
    return IN_HALF ? pw_half_widen((PwHalf)weight) : (float)weight;
}

/* Rounds a new weight as its precision needs, stores it, and returns it. */
static inline float set_weight(Weight *weight, float value, uint32_t key) {
    *weight = IN_HALF ? (Weight)pw_half_narrow(pw_half_at_random(value, key)) : (Weight)value;
    return value_of(*weight);
}

static bool available(void) {
    return true;
}

static uint64_t mark_cells(const float *dense) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++)
        bits |= (uint64_t)(dense[i] != 0) << i;
    return bits;
}

static void index_activity(PwActivity *activity) {
    pw_activity_index_with(activity, mark_cells);
}

static void list_cells(const float *dense, uint64_t bits, int col, int32_t *cols, float *values) {
    for (; bits; bits &= bits - 1) {
        *cols++ = col + __builtin_ctzll(bits);
        *values++ = dense[__builtin_ctzll(bits)];
    }
}

static void list_activity(PwActivity *activity) {
    pw_activity_list_with(activity, list_cells);
}

static void dot_tile(const PwTile *tile, const Weight *lines, const PwResponseWork *work,
                     const PwWorker *worker) {
    const PwActivity *source = work->source;
    float sums[PW_LANES] = {0};
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        PwActiveRun run = pw_strip_active(tile, strip, source);
        *worker->lines_read += run.end - run.first;
        for (uint32_t i = run.first; i < run.end; i++) {
            const Weight *w = lines + (size_t)(run.base + (uint32_t)source->cols[i]) * PW_LANES;
            float x = source->values[i];
#pragma omp simd
            for (int lane = 0; lane < PW_LANES; lane++)
                sums[lane] = fmaf(value_of(w[lane]), x, sums[lane]);
        }
    }
    pw_work_write_output(work, tile->place, sums, PW_TILE_SIDE);
}

static void dot(const PwLayout *layout, const void *weights, const PwResponseWork *work,
                const PwWorker *worker) {
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, layout->n_tiles, &cursor);) {
        const uint32_t i = cursor.item;
        const PwTile *tile = &layout->tiles[i];
        if (pw_work_includes(work, tile->place, PW_TILE_SIDE))
            dot_tile(tile, (const Weight *)weights + (size_t)tile->line * PW_LANES, work, worker);
    }
}

static void distance(const PwTile *tile, const void *stored, const PwActivity *source,
                     const float scale[PW_LANES], float sums[PW_LANES]) {
    const Weight *lines = stored;
    const uint16_t *lanes = tile->outline->lanes;
    memset(sums, 0, PW_LANES * sizeof *sums);
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        const float *x = pw_strip_values(tile, strip, source);
        for (int i = 0; i < tile->outline->strips[strip].count; i++, lines += PW_LANES) {
            uint32_t present = *lanes++;
#pragma omp simd
            for (int lane = 0; lane < PW_LANES; lane++) {
                float gap = fmaf(value_of(lines[lane]), scale[lane], -x[i]);
                gap = present & pw_lane_bits[lane] ? gap : 0;
                sums[lane] = fmaf(gap, gap, sums[lane]);
            }
        }
    }
}

static void add_to_tile(const PwTile *tile, Weight *stored, const PwActivity *source,
                        PwUpdate *update, const PwWorker *worker) {
    const bool keep_zeros = update->keep_zeros;
    uint32_t keys[PW_LANES] = {0};
    pw_rounding_keys(update->key, tile, IN_HALF ? update->added : 0, keys);
    float growth[PW_LANES] = {0}, peak[PW_LANES] = {0};
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        PwActiveRun run = pw_strip_active(tile, strip, source);
        *worker->lines_read += run.end - run.first;
        for (uint32_t i = run.first; i < run.end; i++) {
            uint32_t line = run.base + (uint32_t)source->cols[i];
            uint32_t changing = tile->outline->lanes[line] & update->added;
            Weight *weights = stored + (size_t)line * PW_LANES;
            const float x = source->values[i];
#pragma omp simd
            for (int lane = 0; lane < PW_LANES; lane++) {
                const float w = value_of(weights[lane]);
                float next = pw_flush(fmaf(update->input[lane], x, w));
                next = changing & pw_lane_bits[lane] && !(keep_zeros && w == 0) ? next : w;
                next = set_weight(&weights[lane], next, keys[lane]);
                growth[lane] += fabsf(next) - fabsf(w);
                peak[lane] = MAX(next, peak[lane]);
            }
        }
    }
    for (int lane = 0; lane < PW_LANES; lane++)
        if (update->added & pw_lane_bits[lane]) {
            update->result[lane] = growth[lane];
            update->peak[lane] = peak[lane];
        }
}

static void add(const PwLayout *layout, void *weights, const PwLearningWork *work,
                const PwWorker *worker) {
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, work->n_tiles, &cursor);) {
        const uint32_t i = work->tiles[cursor.item];
        const PwTile *tile = &layout->tiles[i];
        if (work->updates[i].added)
            add_to_tile(tile, (Weight *)weights + (size_t)tile->line * PW_LANES, work->source,
                        &work->updates[i], worker);
    }
}

/* A sum is a float chain along each source row, and a double one over the rows: one float chain
 * over a large even field would be off by a part in a thousand. */
static void rewrite(const PwTile *tile, void *stored, const PwActivity *source, bool squares,
                    PwUpdate *update) {
    const uint16_t *lanes = tile->outline->lanes;
    const bool keep_zeros = update->keep_zeros;
    Weight *lines = stored;
    uint32_t keys[PW_LANES] = {0};
    pw_rounding_keys(update->key, tile, IN_HALF ? update->rewritten : 0, keys);
    double sums[PW_LANES] = {0};
    float along[PW_LANES] = {0}, peak[PW_LANES] = {0};
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        const float *values = source ? pw_strip_values(tile, strip, source) : NULL;
        for (int i = 0; i < tile->outline->strips[strip].count; i++, lines += PW_LANES) {
            uint32_t changing = *lanes++ & update->rewritten;
            float x = values ? values[i] : 0;
#pragma omp simd
            for (int lane = 0; lane < PW_LANES; lane++) {
                const float w = value_of(lines[lane]);
                float kept = fmaf(update->keep[lane], w, update->constant[lane]);
                float next = pw_flush(fmaf(update->input[lane], x, kept));
                next = changing & pw_lane_bits[lane] && !(keep_zeros && w == 0) ? next : w;
                next = set_weight(&lines[lane], next, keys[lane]);
                along[lane] = fmaf(fabsf(next), squares ? fabsf(next) : 1, along[lane]);
                peak[lane] = MAX(next, peak[lane]);
            }
        }
        if (!pw_strip_ends_row(tile->outline, strip))
            continue;
        for (int lane = 0; lane < PW_LANES; lane++)
            sums[lane] += along[lane];
        memset(along, 0, sizeof along);
    }
    for (int lane = 0; lane < PW_LANES; lane++)
        if (update->rewritten & pw_lane_bits[lane]) {
            update->result[lane] = sums[lane];
            update->peak[lane] = peak[lane];
        }
}

const PwKernel KERNEL_SYMBOL(pw_kernel_reference) = {
    .name = "reference",
    .available = available,
    .index = index_activity,
    .list = list_activity,
    .dot = dot,
    .distance = distance,
    .add = add,
    .rewrite = rewrite,
    .half = &pw_kernel_reference_half,
};
