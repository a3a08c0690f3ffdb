/* One rank's units of a sheet: their activity, and their transfer functions' state. It knows its
 * frame and the matrices that it is handed. Arrays are over its units. */
#ifndef PW_SHEET_SHEET_H
#define PW_SHEET_SHEET_H

#include "formula/state.h"
#include "pattern/pattern.h"
#include "sheet/combine.h"
#include "sheet/transfer.h"

/* One array of a transfer function's state. */
typedef struct {
    const char *name;
    float *values;
    PwStateKind kind;
    bool shown; /* a file keeps it beside the sheet's activity */
} PwTransferState;

/* A transfer function in use. Its owner sets `parameters` and fills `extra` for each activation. */
typedef struct {
    const PwTransferClass *type;
    double parameters[PW_MAX_PARAMETERS];
    PwTransferState state[MAX(PW_MAX_STATE, PW_MOST_VARIABLES)];
    int n_state;
    float *extra;
    PwFormulaState *formula; /* NULL, or it does the work, and owns the arrays of `state` */
} PwTransferInstance;

/* One projection's activity. A sheet takes them by ascending priority, and then by name. */
typedef struct {
    const float *activity; /* NULL counts as zeros */
    PwCombine combine;
    double priority;
    float constant;
} PwTerm;

/* Turns this rank's largest value and its raster index into the whole sheet's. */
typedef struct {
    void (*argmax)(void *data, float *value, int *index);
    void *data;
} PwPeakFinder;

typedef struct {
    PwFrame frame;
    PwRegion units;
    size_t count;
    float *activity;
    uint8_t *live; /* NULL, or 0 where the mask is */
    PwTransferInstance *transfers;
    int n_transfers;

    int threads;
    PwPeakFinder peak; /* without a function, these are all of the sheet's units */
    int32_t *row, *col;
    double *x, *y; /* of every column and row of the frame */
} PwSheet;

PwSheet *pw_sheet_new(const PwFrame *frame, const PwRegion *units, int threads, PwPeakFinder peak,
                      GError **error);
void pw_sheet_free(PwSheet *sheet);

/* Appends a transfer function, and gives it its first state. */
bool pw_sheet_add_transfer(PwSheet *sheet, const PwTransferClass *type, const double *parameters,
                           GError **error);
/* The same for a formula, whose first values come from `env` and `key`. */
bool pw_sheet_add_formula(PwSheet *sheet, const PwFormula *formula, const PwEnv *env,
                          PwRandomKey key, GError **error);
/* Fails if a formula has given a result that is not finite. */
bool pw_sheet_check_formulas(const PwSheet *sheet, GError **error);
/* Takes one kind of transfer state from a sheet that was made in the same way. */
void pw_sheet_copy_state(PwSheet *sheet, const PwSheet *from, PwStateKind kind);

/* Units `first` to `first + count - 1`, as a stage's functions take them. */
static inline PwUnitRun pw_sheet_run(const PwSheet *sheet, const PwTransferInstance *transfer,
                                     size_t first, size_t count) {
    PwUnitRun run = {.count = count,
                     .row = sheet->row + first,
                     .col = sheet->col + first,
                     .parameters = transfer->parameters,
                     .extra = transfer->extra ? transfer->extra + first : NULL,
                     .nominal_density = sheet->frame.nominal_density,
                     .sheet_rows = sheet->frame.rows,
                     .sheet_cols = sheet->frame.cols};
    for (int k = 0; k < MIN(transfer->n_state, PW_MAX_STATE); k++)
        run.state[k] = transfer->state[k].values + first;
    return run;
}

/* Each fills an array over the units. */
bool pw_sheet_render(const PwSheet *sheet, const PwPattern *pattern, const PwEnv *env,
                     PwRandomKey draw, float *out, GError **error);
void pw_sheet_draw_noise(const PwSheet *sheet, PwRandomKey key, float *out);
/* Sets *mask, which it allocates if that is NULL, to 1 where the pattern is not 0. */
bool pw_sheet_draw_mask(const PwSheet *sheet, const PwPattern *pattern, const PwEnv *env,
                        PwRandomKey draw, uint8_t **mask, GError **error);

/* The last pattern that a sheet presented, and its values over the units. */
typedef struct {
    PwEvaluatedPattern *pattern; /* or NULL */
    float *values;
    PwTime since, until; /* with the same parameters, it is certain to hold between these */
} PwHeldPattern;

/* Renders a pattern unless it is the one that is held. Returns whether the held values may have
 * changed; only `error` tells of a failure. Free the held pattern when a parameter changes. */
bool pw_sheet_update_held(const PwSheet *sheet, PwHeldPattern *held, const PwPattern *pattern,
                          const PwEnv *env, PwRandomKey draw, GError **error);

/* ---- activate.c ---- */

void pw_sheet_adapt(PwSheet *sheet, int index);

/* Marks the units whose output could change if any terms were less favourable than these: smaller
 * or, where they divide, larger. A divisor's constant must be positive, and the first function must
 * be a formula or have `sensitive`. Rounding never reverses an order, so the other units' output is
 * the same to the bit for all such terms. */
void pw_sheet_find_sensitive(const PwSheet *sheet, const PwTerm *terms, int n_terms,
                             uint8_t *wanted);

/* Combines the terms, or with none takes the activity as it stands, and applies the first
 * `n_transfers` transfer functions and the mask. False if a value on the way was not finite. */
bool pw_sheet_activate(PwSheet *sheet, const PwTerm *terms, int n_terms, int n_transfers);

/* Sets a mark to 1 for each unit whose activity is not 0, and to 0 for the others. */
void pw_sheet_mark_active(const PwSheet *sheet, uint8_t *marks);

#endif
