/* Part of tuned.h: the response of units that all have one field, a patch at a time. */
#ifndef PW_KERNEL_TUNED_CONVOLVE_H
#define PW_KERNEL_TUNED_CONVOLVE_H

/* A bit for each of `count` cells of a row from `offset` on, which is set if it is not 0. */
static inline uint64_t active_bits(const PwIndexWord *row, int offset, int count) {
    const PwIndexWord *word = row + ((unsigned)offset >> 6);
    unsigned shift = (unsigned)offset & 63;
    return (word[0].bits >> shift | word[1].bits << 1 << (63 - shift)) & UINT64_MAX >> (64 - count);
}

static void convolve_patch(const PwPatch *patch, const PwSpread *spread, const PwRespondJob *job) {
    const PwActivity *source = job->source;
    const int span = 2 * spread->half + PW_PATCH_SIDE;
    const PwRect reach = {patch->centre.row - spread->half, patch->centre.col - spread->half, span,
                          span};
    const PwRect box = pw_rect_intersect(reach, source->window);
    const ptrdiff_t row_step = (ptrdiff_t)(span + PW_PATCH_SIDE - 1) * PW_PATCH_SIDE;
    const int offset = box.col - source->window.col;
    const PwIndexWord *words = box.rows ? pw_activity_row(source, box.row) : NULL;
    Lanes s0 = lanes_all(0), s1 = s0, s2 = s0, s3 = s0;
    uint64_t any = 0;
    for (int row = box.row; row < box.row + box.rows; row++, words += source->words)
        for (int start = 0; start < box.cols; start += 64) {
            uint64_t bits = active_bits(words, offset + start, MIN(64, box.cols - start));
            if (!bits)
                continue;
            any = bits;
            const float *values =
                source->dense + pw_rect_index(source->window, row, box.col + start);
            const float *first =
                spread->weights + (row - reach.row) * row_step +
                (ptrdiff_t)(span - 1 - (box.col + start - reach.col)) * PW_PATCH_SIDE;
            for (; bits; bits &= bits - 1) {
                size_t col = (size_t)__builtin_ctzll(bits);
                const float *w = first - col * PW_PATCH_SIDE;
                Lanes x = lanes_all(values[col]);
                s0 = lanes_fma(lanes_load(w), x, s0);
                s1 = lanes_fma(lanes_load(w + 16), x, s1);
                s2 = lanes_fma(lanes_load(w + 32), x, s2);
                s3 = lanes_fma(lanes_load(w + 48), x, s3);
            }
        }
    if (!any) {
        pw_place_clear(patch->place, job->out, PW_PATCH_SIDE);
        return;
    }
    float by_col[PW_PATCH_SIDE][PW_PATCH_SIDE], sums[PW_PATCH_SIDE * PW_PATCH_SIDE];
    lanes_store(by_col[0], s0);
    lanes_store(by_col[2], s1);
    lanes_store(by_col[4], s2);
    lanes_store(by_col[6], s3);
    for (size_t col = 0; col < PW_PATCH_SIDE; col++)
        for (size_t row = 0; row < PW_PATCH_SIDE; row++)
            sums[row * PW_PATCH_SIDE + col] = by_col[col][row];
    pw_job_emit(job, patch->place, sums, PW_PATCH_SIDE);
}

static void convolve(const PwLayout *layout, const PwSpread *spread, const PwRespondJob *job,
                     const PwWorker *worker) {
    for (uint32_t k = 0, share = pw_worker_share(worker, layout->n_patches); k < share; k++) {
        const PwPatch *patch = &layout->patches[pw_worker_item(worker, k)];
        if (pw_job_takes(job, patch->place, PW_PATCH_SIDE))
            convolve_patch(patch, spread, job);
    }
}

#endif
