/* Part of tuned.h: the response of units that all have one field, a patch at a time. */
#ifndef PW_KERNEL_TUNED_CONVOLVE_H
#define PW_KERNEL_TUNED_CONVOLVE_H

/* CHAINS of a patch's rows, whose sums are under way. */
typedef struct {
    const PwConvolution *convolution;
    const PwResponseWork *work;
    PwUnitRect place;
    /* The rows before the first lie above the fields of the lower half of the chains, and those
     * from the second on below the fields of the upper half. */
    int lower_begin, upper_end;
    PwRect reach, box; /* the cells around their fields, and those that the source has */
    const float *copy;
    ptrdiff_t corner; /* where the top left of the reach would be in the copy */
} Sweep;

/* One step, for the chains from `first` up to `end`. */
static inline __attribute__((always_inline)) void take_step(Lanes sums[CHAINS], int first, int end,
                                                            const float *x, const float *weights) {
    const Lanes cells = lanes_load(x);
#pragma GCC unroll 8
    for (int chain = first; chain < end; chain++)
        sums[chain] = lanes_fma(lanes_all(weights[chain]), cells, sums[chain]);
}

static inline __attribute__((always_inline)) void
take_steps(const Sweep *sweep, Lanes sums[CHAINS], int first, int end, int step, int stop) {
    const ptrdiff_t *offsets = sweep->convolution->offsets;
    const float *weights = sweep->convolution->weights;
    for (ptrdiff_t i = step; i < stop; i++)
        take_step(sums, first, end, sweep->copy + (sweep->corner + offsets[i]),
                  weights + i * CHAINS);
}

/* The steps along one row, from x to `last`. */
static inline __attribute__((always_inline)) void take_row(Lanes sums[CHAINS], int first, int end,
                                                           const float *x, const float *last,
                                                           const float *weights) {
    for (; x <= last; x++, weights += CHAINS)
        take_step(sums, first, end, x, weights);
}

/* A bit for each row of the box, set if it has an active cell. */
static inline uint64_t active_rows(const PwActivity *source, PwRect box) {
    const unsigned left = (unsigned)(box.col - source->window.col), shift = left % 64;
    const PwIndexWord *top = pw_activity_row(source, box.row) + left / 64;
    const uint64_t in_box = bits_below((unsigned)box.cols), in_first = in_box << shift;
    const uint64_t in_second = shift ? in_box >> (64 - shift) : 0;
    const size_t stride = (size_t)source->words;
    uint64_t rows = 0;
    for (size_t row = (size_t)box.rows; row-- > 0;) {
        const PwIndexWord *word = top + row * stride;
        rows = 2 * rows + (((word[0].bits & in_first) | (word[1].bits & in_second)) != 0);
    }
    return rows;
}

/* Each of these two returns whether any source was active. A dense one is taken to be active
 * everywhere. */
static inline __attribute__((always_inline)) bool add_narrow(const Sweep *sweep, Lanes sums[CHAINS],
                                                             bool dense) {
    const int *first_step = sweep->convolution->first_step;
    const int top = sweep->box.row - sweep->reach.row;
    const int lower_begin = first_step[sweep->lower_begin],
              upper_end = first_step[sweep->upper_end];
    const uint64_t active = dense ? bits_below((unsigned)sweep->box.rows)
                                  : active_rows(sweep->work->source, sweep->box);
    if (active)
        pw_work_prefetch_output(sweep->work, sweep->place);
    for (uint64_t rows = active; rows;) {
        /* Adding its lowest bit carries through a run of rows. */
        const uint64_t carried = rows + (rows & -rows);
        const int step = first_step[top + __builtin_ctzll(rows)],
                  stop = first_step[top + __builtin_ctzll(carried)];
        take_steps(sweep, sums, 0, CHAINS / 2, step, MIN(stop, lower_begin));
        take_steps(sweep, sums, 0, CHAINS, MAX(step, lower_begin), MIN(stop, upper_end));
        take_steps(sweep, sums, CHAINS / 2, CHAINS, MAX(step, upper_end), stop);
        rows &= carried;
    }
    return active;
}

static inline __attribute__((always_inline)) bool add_wide(const Sweep *sweep, Lanes sums[CHAINS],
                                                           bool dense) {
    const PwConvolution *convolution = sweep->convolution;
    const PwActivity *source = sweep->work->source;
    const PwRect box = sweep->box;
    const PwIndexWord *words = pw_activity_row(source, box.row);
    const int left = box.col - source->window.col, centre = sweep->reach.col + convolution->half;
    bool any = false;
    for (int row = box.row - sweep->reach.row, end = row + box.rows; row < end;
         row++, words += source->words) {
        int first = box.col, last = box.col + box.cols - 1;
        if (!dense) {
            const uint32_t from = pw_activity_place(words, left),
                           to = pw_activity_place(words, left + box.cols);
            if (from == to)
                continue;
            first = source->cols[from];
            last = source->cols[to - 1];
        }
        /* Only the columns that bring an active cell to some lane. */
        const int within = convolution->reach[row];
        const int col = MAX(-within, first - centre - (sweep->place.cols - 1));
        const float *x = sweep->copy + (sweep->corner + row * (ptrdiff_t)convolution->stride +
                                        convolution->half + col);
        const float *x_last = x + (MIN(within, last - centre) - col);
        const float *weights = convolution->weights +
                               (ptrdiff_t)(convolution->first_step[row] + within + col) * CHAINS;
        if (!any)
            pw_work_prefetch_output(sweep->work, sweep->place);
        if (row < sweep->lower_begin)
            take_row(sums, 0, CHAINS / 2, x, x_last, weights);
        else if (row >= sweep->upper_end)
            take_row(sums, CHAINS / 2, CHAINS, x, x_last, weights);
        else
            take_row(sums, 0, CHAINS, x, x_last, weights);
        any = true;
    }
    return any;
}

static inline __attribute__((always_inline)) void convolve_rows(const Sweep *sweep, bool dense) {
    const PwResponseWork *work = sweep->work;
    Lanes sums[CHAINS];
#pragma GCC unroll 8
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = lanes_all(0);
    if (!pw_rect_cells(sweep->box) ||
        !(pw_convolution_is_narrow(sweep->convolution) ? add_narrow(sweep, sums, dense)
                                                       : add_wide(sweep, sums, dense))) {
        pw_units_clear(sweep->place, work->out, PW_LANES);
        return;
    }
    float finished[CHAINS * PW_LANES];
#pragma GCC unroll 8
    for (size_t chain = 0; chain < CHAINS; chain++)
        lanes_store(finished + chain * PW_LANES, sums[chain]);
    pw_work_write_output(work, sweep->place, finished, PW_LANES);
}

static void convolve(const PwLayout *layout, const PwConvolution *convolution,
                     const PwResponseWork *work, const PwWorker *worker) {
    const float *copy = pw_convolution_copy(convolution, worker->queue.thread);
    const bool dense = pw_activity_is_dense(work->source);
    const PwRect window = work->source->window;
    const int half = convolution->half;
    for (PwWorkCursor cursor = {0};
         pw_work_queue_next(&worker->queue, layout->n_patches, &cursor);) {
        const PwPatch *patch = &layout->patches[cursor.item];
        for (int first = 0; first < patch->place.rows; first += CHAINS) {
            PwUnitRect place = patch->place;
            place.unit += (size_t)first * (size_t)place.stride;
            place.rows = MIN(CHAINS, place.rows - first);
            if (!pw_work_includes(work, place, PW_LANES))
                continue;
            const PwRect reach = {patch->centre.row + first - half, patch->centre.col - half,
                                  2 * half + place.rows, 2 * half + place.cols};
            const ptrdiff_t corner = (reach.row - window.row) * (ptrdiff_t)convolution->stride +
                                     (ptrdiff_t)convolution->margin + reach.col - window.col;
            const bool has_lower = place.rows > CHAINS / 2;
            const Sweep sweep = {.convolution = convolution,
                                 .work = work,
                                 .place = place,
                                 .lower_begin = has_lower ? CHAINS / 2 : reach.rows,
                                 .upper_end = has_lower ? 2 * half + CHAINS / 2 : reach.rows,
                                 .reach = reach,
                                 .box = pw_rect_intersect(reach, window),
                                 .copy = copy,
                                 .corner = corner};
            convolve_rows(&sweep, dense);
        }
    }
}

#endif
