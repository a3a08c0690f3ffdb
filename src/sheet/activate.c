/* A sheet's turn. Units go through all of it a run at a time, while they are in the L1 cache. */
#include "sheet/sheet.h"

#include "core/threads.h"

#include <float.h>
#include <string.h>

enum { RUN = 1024 };
static const float zeros[RUN];

typedef struct {
    const PwSheet *sheet;
    bool (*visit)(const PwSheet *sheet, const void *data, size_t first, size_t count);
    const void *data;
} Sweep;

static uint64_t sweep_on_thread(const void *data, uint32_t thread, uint32_t threads) {
    const Sweep *sweep = data;
    const size_t units = sweep->sheet->count, runs = (units + RUN - 1) / RUN;
    const size_t end = pw_part_start(runs, thread + 1, threads) * RUN;
    uint64_t failures = 0;
    for (size_t first = pw_part_start(runs, thread, threads) * RUN; first < end; first += RUN)
        failures += !sweep->visit(sweep->sheet, sweep->data, first, MIN(RUN, units - first));
    return failures;
}

/* Visits every run, on the sheet's threads, and returns whether all the visits gave true. */
static bool sweep_runs(Sweep sweep) {
    int threads = pw_light_threads(sweep.sheet->count, sweep.sheet->threads);
    return pw_run_on_threads(threads, sweep_on_thread, &sweep) == 0;
}

enum { MOST_ADDENDS = 6 };

static inline __attribute__((always_inline)) void add_these(const float *const *addends, int n,
                                                            size_t count, float *y) {
    const float *from[MOST_ADDENDS];
    for (int k = 0; k < n; k++)
        from[k] = addends[k];
#ifndef __clang__ /* which warns that it cannot, when it optimises too little to unroll the sum */
#pragma omp simd
#endif
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
#pragma GCC unroll 6
        for (int k = 0; k < n; k++)
            sum += from[k][i];
        y[i] = sum;
    }
}

/* y = the sum from left to right, in one loop for each number of addends. The first may be y. */
PW_WIDE static void add_up(const float *const *addends, int n, size_t count, float *y) {
#pragma GCC unroll 6
    for (int known = 1; known <= MOST_ADDENDS; known++)
        if (n == known)
            add_these(addends, known, count, y);
}

/* Returns the sum of the group that starts at terms[*next], and moves *next past it. The sum is in
 * `room`, unless it has one term or none. A sum that starts from +0 is never -0, so that adding
 * more zeros changes no bit. */
static const float *sum_group(const PwTerm *terms, int *next, int n_terms, size_t unit,
                              size_t count, float *room) {
    const float *addends[MOST_ADDENDS] = {zeros};
    int n = 0;
    for (const int first = *next; *next < n_terms && terms[*next].priority == terms[first].priority;
         ++*next) {
        if (!terms[*next].activity)
            continue;
        if (n == MOST_ADDENDS) {
            add_up(addends, n, count, room);
            addends[0] = room;
            n = 1;
        }
        addends[n++] = terms[*next].activity + unit;
    }
    if (n < 2)
        return addends[0];
    add_up(addends, n, count, room);
    return room;
}

/* For a bound, dividing or multiplying can raise a negative x as far as 0. A bound may also be
 * infinite, and then 0 times it says nothing. */
static inline __attribute__((always_inline)) void scale_by(PwCombine combine, float constant,
                                                           bool bounding, const float *x,
                                                           const float *y, size_t count,
                                                           float *out) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float from = bounding && x[i] < 0 ? 0 : x[i];
        const float to = combine == PW_COMBINE_DIVIDE
                             ? from / ((y[i] < 0 ? 0 : y[i]) + constant)
                             : from * (y[i] + constant < 0 ? 0 : y[i] + constant);
        out[i] = !bounding || to <= FLT_MAX ? to : INFINITY;
    }
}

/* `out` may be x. */
PW_WIDE static void apply_group(PwTerm group, bool bounding, const float *x, const float *y,
                                size_t count, float *out) {
    if (group.combine == PW_COMBINE_DIVIDE && bounding)
        scale_by(PW_COMBINE_DIVIDE, group.constant, true, x, y, count, out);
    else if (group.combine == PW_COMBINE_DIVIDE)
        scale_by(PW_COMBINE_DIVIDE, group.constant, false, x, y, count, out);
    else if (group.combine == PW_COMBINE_MULTIPLY && bounding)
        scale_by(PW_COMBINE_MULTIPLY, group.constant, true, x, y, count, out);
    else if (group.combine == PW_COMBINE_MULTIPLY)
        scale_by(PW_COMBINE_MULTIPLY, group.constant, false, x, y, count, out);
    else
        add_these((const float *[]){x, y}, 2, count, out);
}

/* With `bounding`, the terms are each at their most favourable, and `out` is an upper bound. */
static void combine(const PwTerm *terms, int n_terms, size_t unit, size_t count, bool bounding,
                    float *out) {
    int next = 0;
    const float *x = zeros;
    if (n_terms && terms[0].combine == PW_COMBINE_ADD)
        x = sum_group(terms, &next, n_terms, unit, count, out);
    for (; next < n_terms; x = out) {
        float room[RUN];
        const PwTerm group = terms[next];
        const float *y = sum_group(terms, &next, n_terms, unit, count, room);
        apply_group(group, bounding, x, y, count, out);
    }
    if (x != out)
        add_up(&x, 1, count, out);
}

PW_WIDE static int all_finite(const float *x, size_t count) {
    int finite = -1;
    for (size_t i = 0; i < count; i++)
        finite &= fabsf(x[i]) <= FLT_MAX ? -1 : 0;
    return finite & 1;
}

/* Flushes and masks. */
PW_WIDE static int store_output(float *restrict x, const uint8_t *restrict live, size_t count) {
    for (size_t i = 0; live && i < count; i++)
        x[i] = live[i] ? x[i] : 0;
    int finite = -1;
    for (size_t i = 0; i < count; i++) {
        finite &= fabsf(x[i]) <= FLT_MAX ? -1 : 0;
        x[i] = pw_flush(x[i]);
    }
    return finite & 1;
}

static bool adapt_run(const PwSheet *sheet, const void *data, size_t first, size_t count) {
    const PwTransferInstance *transfer = data;
    if (transfer->formula) {
        pw_formula_adapt(transfer->formula, first, count, sheet->live, NULL);
        return true;
    }
    for (size_t unit = first, end = first + count, stop; unit < end; unit = stop + 1) {
        const uint8_t *masked = sheet->live ? memchr(sheet->live + unit, 0, end - unit) : NULL;
        stop = masked ? (size_t)(masked - sheet->live) : end;
        PwUnitRun run = pw_sheet_run(sheet, transfer, unit, stop - unit);
        transfer->type->adapt(&run);
    }
    return true;
}

void pw_sheet_adapt(PwSheet *sheet, int index) {
    sweep_runs((Sweep){sheet, adapt_run, &sheet->transfers[index]});
}

typedef struct {
    const PwTerm *terms;
    int n_terms;
    uint8_t *wanted;
} Search;

static bool search_run(const PwSheet *sheet, const void *data, size_t first, size_t count) {
    const Search *search = data;
    float bound[RUN];
    PwFormulaState *state = sheet->transfers[0].formula;
    combine(search->terms, search->n_terms, first, count, true, bound);
    if (state) {
        pw_formula_run_part(state, state->formula->wanted, first, count,
                            (PwSlotArrays){[PW_SLOT_X] = {.floats = bound},
                                           [PW_SLOT_RESULT] = {.marks = search->wanted + first}});
        return true;
    }
    PwUnitRun run = pw_sheet_run(sheet, &sheet->transfers[0], first, count);
    sheet->transfers[0].type->sensitive(&run, bound, search->wanted + first);
    return true;
}

void pw_sheet_find_sensitive(const PwSheet *sheet, const PwTerm *terms, int n_terms,
                             uint8_t *wanted) {
    sweep_runs((Sweep){sheet, search_run, &(Search){terms, n_terms, wanted}});
}

static int find_peak(const PwSheet *sheet) {
    float largest = -INFINITY;
    int peak = G_MAXINT;
    for (size_t unit = 0; unit < sheet->count; unit++) {
        float x = sheet->activity[unit];
        if (!(x >= largest) || (sheet->live && !sheet->live[unit]))
            continue;
        int index = sheet->row[unit] * sheet->frame.cols + sheet->col[unit];
        if (x > largest || index < peak)
            peak = index;
        largest = x;
    }
    if (sheet->peak.argmax)
        sheet->peak.argmax(sheet->peak.data, &largest, &peak);
    return peak;
}

/* The stages between two looks at the whole sheet. */
typedef struct {
    const PwTerm *terms;
    int n_terms;
    bool opens, closes; /* the turn */
    int first, end, peak;
} Pass;

/* Returns whether every value is finite. */
static bool pass_run(const PwSheet *sheet, const void *data, size_t first, size_t count) {
    const Pass pass = *(const Pass *)data;
    int finite = 1;
    float *x = sheet->activity + first;
    if (pass.opens && pass.terms)
        combine(pass.terms, pass.n_terms, first, count, false, x);
    /* A threshold would hide a NaN in its input. */
    if (pass.opens)
        finite &= all_finite(x, count);
    for (int i = pass.first; i < pass.end; i++) {
        PwFormulaState *state = sheet->transfers[i].formula;
        if (state) {
            /* A formula is not to be blamed for an input that was already not finite. */
            if (finite && (i == 0 || (finite = all_finite(x, count))))
                pw_formula_run_part(state, state->formula->main, first, count,
                                    (PwSlotArrays){[PW_SLOT_X] = {.floats = x}});
            continue;
        }
        PwUnitRun run = pw_sheet_run(sheet, &sheet->transfers[i], first, count);
        run.peak_row = pass.peak / sheet->frame.cols;
        run.peak_col = pass.peak % sheet->frame.cols;
        sheet->transfers[i].type->apply(&run, x);
    }
    if (pass.closes)
        finite &= store_output(x, sheet->live ? sheet->live + first : NULL, count);
    return finite;
}

bool pw_sheet_activate(PwSheet *sheet, const PwTerm *terms, int n_terms, int n_transfers) {
    Pass pass = {.terms = terms, .n_terms = n_terms, .opens = true};
    int finite = 1;
    for (; pass.end < n_transfers; pass.end++)
        if (sheet->transfers[pass.end].type->need == PW_TRANSFER_PEAK) {
            finite &= sweep_runs((Sweep){sheet, pass_run, &pass});
            pass = (Pass){.first = pass.end, .end = pass.end, .peak = find_peak(sheet)};
        }
    pass.closes = true;
    return sweep_runs((Sweep){sheet, pass_run, &pass}) & finite;
}

PW_WIDE static void mark_nonzero(const float *restrict x, size_t count, uint8_t *restrict marks) {
    for (size_t i = 0; i < count; i++)
        marks[i] = x[i] != 0;
}

void pw_sheet_mark_active(const PwSheet *sheet, uint8_t *marks) {
    mark_nonzero(sheet->activity, sheet->count, marks);
}
