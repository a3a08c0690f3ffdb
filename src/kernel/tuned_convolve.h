/* Part of tuned.h: the response of units that all have one field, a patch at a time. */
#ifndef PW_KERNEL_TUNED_CONVOLVE_H
#define PW_KERNEL_TUNED_CONVOLVE_H

/* A search down some rows of the source for active cells in some columns of its window. */
typedef struct {
    const PwIndexWord *words;
    int row, end_row, left, right;
    int first, last; /* the columns, on the sheet, between which the active cells were found */
} RowSearch;

/* A dense source is taken to be active everywhere. */
static inline __attribute__((always_inline)) bool find_row(RowSearch *search,
                                                           const PwActivity *source, bool dense) {
    for (; !dense && search->row < search->end_row; search->row++, search->words += source->words) {
        const uint32_t first = pw_activity_place(search->words, search->left),
                       end = pw_activity_place(search->words, search->right);
        if (first != end) {
            search->first = source->cols[first];
            search->last = source->cols[end - 1];
            break;
        }
    }
    return search->row < search->end_row;
}

/* Takes the chains from `first` up to `end` along a row of the source, from x to `last`. */
static inline __attribute__((always_inline)) void add_row(Lanes sums[CHAINS], int first, int end,
                                                          const float *x, const float *last,
                                                          const float *w, ptrdiff_t height) {
    for (; x <= last; x++, w += height) {
        const Lanes cells = lanes_load(x);
#pragma GCC unroll 8
        for (int chain = first; chain < end; chain++)
            sums[chain] = lanes_fma(lanes_all(w[-chain]), cells, sums[chain]);
    }
}

/* Does `place`, which is CHAINS of a patch's rows from row `first` on. Each load of the source
 * serves them all. */
static inline __attribute__((always_inline)) void
convolve_rows(const PwPatch *patch, PwUnitRect place, int first, const PwConvolution *convolution,
              const float *rows, const PwResponseWork *work, bool dense) {
    const PwActivity *source = work->source;
    const int half = convolution->half, cols = place.cols, words = source->words;
    const PwRect reach = {patch->centre.row + first - half, patch->centre.col - half,
                          2 * half + place.rows, 2 * half + cols};
    const PwRect box = pw_rect_intersect(reach, source->window);
    /* Rows count from the top of the reach. */
    RowSearch search = {.words = box.rows ? pw_activity_row(source, box.row) : NULL,
                        .row = box.row - reach.row,
                        .end_row = box.row - reach.row + box.rows,
                        .left = box.col - source->window.col,
                        .right = box.col - source->window.col + box.cols,
                        .first = box.col,
                        .last = box.col + box.cols - 1};
    if (!find_row(&search, source, dense)) {
        pw_units_clear(place, work->out, PW_LANES);
        return;
    }
    pw_work_prefetch_output(work, place);
    const ptrdiff_t height = (ptrdiff_t)pw_convolution_height(convolution);
    const ptrdiff_t stride = (ptrdiff_t)convolution->stride;
    const ptrdiff_t corner =
        (reach.row - source->window.row) * stride + PW_LANES + reach.col - source->window.col;
    Lanes sums[CHAINS];
#pragma GCC unroll 8
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = lanes_all(0);
    do {
        /* The field's columns that bring an active cell to some lane. */
        const int within = convolution->reach[search.row];
        const int col = MAX(half - within, search.first - reach.col - (cols - 1));
        const int last = MIN(half + within, search.last - reach.col);
        const float *x = rows + (corner + search.row * stride + col);
        const float *w = convolution->columns + (col * height + PW_PATCH_ROWS - 1 + search.row);
        /* The first few rows lie above the lower units' fields, and the last below the upper's. */
        if (search.row < CHAINS / 2 || place.rows <= CHAINS / 2)
            add_row(sums, 0, CHAINS / 2, x, x + (last - col), w, height);
        else if (search.row >= 2 * half + CHAINS / 2)
            add_row(sums, CHAINS / 2, CHAINS, x, x + (last - col), w, height);
        else
            add_row(sums, 0, CHAINS, x, x + (last - col), w, height);
        search.row++;
        search.words += words;
    } while (find_row(&search, source, dense));
    float finished[CHAINS * PW_LANES];
#pragma GCC unroll 8
    for (size_t chain = 0; chain < CHAINS; chain++)
        lanes_store(finished + chain * PW_LANES, sums[chain]);
    pw_work_write_output(work, place, finished, PW_LANES);
}

static void convolve(const PwLayout *layout, const PwConvolution *convolution,
                     const PwResponseWork *work, const PwWorker *worker) {
    const float *rows = pw_convolution_rows(convolution, worker->queue.thread);
    const bool dense = pw_activity_is_dense(work->source);
    for (PwWorkCursor cursor = {0};
         pw_work_queue_next(&worker->queue, layout->n_patches, &cursor);) {
        const PwPatch *patch = &layout->patches[cursor.item];
        for (int first = 0; first < patch->place.rows; first += CHAINS) {
            PwUnitRect place = patch->place;
            place.unit += (size_t)first * (size_t)place.stride;
            place.rows = MIN(CHAINS, place.rows - first);
            if (!pw_work_includes(work, place, PW_LANES))
                continue;
            if (dense)
                convolve_rows(patch, place, first, convolution, rows, work, true);
            else
                convolve_rows(patch, place, first, convolution, rows, work, false);
        }
    }
}

#endif
