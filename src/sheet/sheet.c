#include "sheet/sheet.h"

#include "core/threads.h"
#include "pattern/part.h"

#include <string.h>

PwSheet *pw_sheet_new(const PwFrame *frame, const PwRegion *units, int threads, PwPeakFinder peak,
                      GError **error) {
    PwSheet *sheet = g_new(PwSheet, 1);
    *sheet = (PwSheet){
        .frame = *frame, .count = pw_region_cells(units), .threads = threads, .peak = peak};
    pw_region_add_all(&sheet->units, units);
    if (!(sheet->activity = PW_NEW(float, sheet->count, error)) ||
        !(sheet->row = PW_NEW(int32_t, sheet->count, error)) ||
        !(sheet->col = PW_NEW(int32_t, sheet->count, error))) {
        pw_sheet_free(sheet);
        return NULL;
    }
    size_t unit = 0;
    for (int i = 0; i < units->count; i++)
        for (int row = 0; row < units->rects[i].rows; row++)
            for (int col = 0; col < units->rects[i].cols; col++, unit++) {
                sheet->row[unit] = units->rects[i].row + row;
                sheet->col[unit] = units->rects[i].col + col;
            }
    sheet->x = g_new(double, frame->cols);
    sheet->y = g_new(double, frame->rows);
    for (int col = 0; col < frame->cols; col++)
        sheet->x[col] = pw_frame_x(frame, col);
    for (int row = 0; row < frame->rows; row++)
        sheet->y[row] = pw_frame_y(frame, row);
    return sheet;
}

void pw_sheet_free(PwSheet *sheet) {
    if (!sheet)
        return;
    for (int i = 0; i < sheet->n_transfers; i++) {
        PwTransferInstance *transfer = &sheet->transfers[i];
        for (int k = 0; !transfer->formula && k < transfer->n_state; k++)
            g_free(transfer->state[k].values);
        pw_formula_state_free(transfer->formula);
        g_free(transfer->extra);
    }
    g_free(sheet->transfers);
    pw_region_clear(&sheet->units);
    g_free(sheet->activity);
    g_free(sheet->live);
    g_free(sheet->row);
    g_free(sheet->col);
    g_free(sheet->x);
    g_free(sheet->y);
    g_free(sheet);
}

static PwTransferInstance *append_transfer(PwSheet *sheet, const PwTransferClass *type) {
    sheet->transfers =
        g_renew(PwTransferInstance, sheet->transfers, (size_t)sheet->n_transfers + 1);
    PwTransferInstance *transfer = &sheet->transfers[sheet->n_transfers++];
    *transfer = (PwTransferInstance){.type = type};
    return transfer;
}

bool pw_sheet_add_transfer(PwSheet *sheet, const PwTransferClass *type, const double *parameters,
                           GError **error) {
    PwTransferInstance *transfer = append_transfer(sheet, type);
    memcpy(transfer->parameters, parameters, sizeof transfer->parameters);
    for (int k = 0; k < PW_MAX_STATE && type->state[k]; k++) {
        float *values = PW_NEW(float, sheet->count, error);
        if (!values)
            return false;
        transfer->state[transfer->n_state++] = (PwTransferState){
            type->state[k], values, pw_transfer_state_kind(type, k), k < type->shown};
    }
    bool extra = type->need == PW_TRANSFER_NOISE || type->need == PW_TRANSFER_PATTERN;
    if (extra && !(transfer->extra = PW_NEW(float, sheet->count, error)))
        return false;
    if (type->initialise) {
        PwUnitRun all = pw_sheet_run(sheet, transfer, 0, sheet->count);
        type->initialise(&all);
    }
    return true;
}

bool pw_sheet_add_formula(PwSheet *sheet, const PwFormula *formula, const PwEnv *env,
                          PwRandomKey key, GError **error) {
    PwTransferInstance *transfer = append_transfer(sheet, &pw_transfer_formula);
    const PwUnitPlaces places = {sheet->row, sheet->col, sheet->frame.cols};
    if (!(transfer->formula = pw_formula_state_new(formula, sheet->count, places, env, key, error)))
        return false;
    for (int k = 0; k < formula->n_variables; k++) {
        const PwFormulaVariable *variable = &formula->variables[k];
        transfer->state[transfer->n_state++] = (PwTransferState){
            variable->name, transfer->formula->variables[k],
            variable->kind == PW_VARIABLE_STATE ? PW_STATE_FAST : PW_STATE_LEARNED,
            variable->kind != PW_VARIABLE_KEPT};
    }
    return true;
}

bool pw_sheet_check_formulas(const PwSheet *sheet, GError **error) {
    for (int i = 0; i < sheet->n_transfers; i++) {
        size_t unit;
        const PwFormulaState *formula = sheet->transfers[i].formula;
        const PwExpr *fault = formula ? pw_formula_fault(formula, &unit) : NULL;
        if (fault)
            return pw_formula_refuse(fault, sheet->row[unit], sheet->col[unit], error);
    }
    return true;
}

void pw_sheet_copy_state(PwSheet *sheet, const PwSheet *from, PwStateKind kind) {
    for (int i = 0; i < sheet->n_transfers; i++)
        for (int k = 0; k < sheet->transfers[i].n_state; k++)
            if (sheet->transfers[i].state[k].kind == kind)
                memcpy(sheet->transfers[i].state[k].values, from->transfers[i].state[k].values,
                       sheet->count * sizeof(float));
}

static PwCanvas canvas_of(const PwSheet *sheet) {
    return (PwCanvas){.x = sheet->x,
                      .y = sheet->y,
                      .rows = sheet->frame.rows,
                      .cols = sheet->frame.cols,
                      .density = sheet->frame.density};
}

static PwEvaluatedPattern *evaluate(const PwSheet *sheet, const PwPattern *pattern,
                                    const PwEnv *env, PwRandomKey draw, GError **error) {
    const PwCanvas canvas = canvas_of(sheet);
    return pw_pattern_evaluate_part(pattern, env, draw, &canvas, pw_region_bounds(&sheet->units),
                                    error);
}

static bool render(const PwSheet *sheet, PwEvaluatedPattern *evaluated, float *out,
                   GError **error) {
    const PwCanvas canvas = canvas_of(sheet);
    const int threads = pw_team_size(sheet->count >= 1024 ? sheet->threads : 1);
    if (sheet->count)
        pw_evaluated_pattern_find_norms(evaluated, &canvas, threads);
    int rendered = 1;
#pragma omp parallel num_threads(threads) reduction(& : rendered)
    {
        float *block_out = out;
        for (int i = 0; i < sheet->units.count;
             block_out += pw_rect_cells(sheet->units.rects[i++])) {
            const PwRect block = sheet->units.rects[i];
            const int height = threads > 1 ? MAX(4, block.rows / (4 * threads)) : block.rows;
#pragma omp for schedule(dynamic) nowait
            for (int row = 0; row < block.rows; row += height) {
                PwRect band = {block.row + row, block.col, MIN(height, block.rows - row),
                               block.cols};
                rendered &= pw_evaluated_pattern_render(
                    evaluated, &canvas, band, block_out + pw_rect_index(block, band.row, band.col));
            }
        }
    }
    for (int i = 0; !rendered && i < sheet->units.count; i++)
        if (!pw_evaluated_pattern_check(evaluated, &canvas, sheet->units.rects[i], error))
            return false;
    return rendered || pw_fail(error, "out of memory while drawing a pattern");
}

bool pw_sheet_render(const PwSheet *sheet, const PwPattern *pattern, const PwEnv *env,
                     PwRandomKey draw, float *out, GError **error) {
    g_autoptr(PwEvaluatedPattern) evaluated = evaluate(sheet, pattern, env, draw, error);
    return evaluated && render(sheet, evaluated, out, error);
}

bool pw_sheet_update_held(const PwSheet *sheet, PwHeldPattern *held, const PwPattern *pattern,
                          const PwEnv *env, PwRandomKey draw, GError **error) {
    if (held->pattern && draw.time >= held->since && draw.time < held->until)
        return false;
    g_autoptr(PwEvaluatedPattern) evaluated = evaluate(sheet, pattern, env, draw, error);
    if (!evaluated)
        return false;
    held->since = draw.time;
    held->until = pw_pattern_held_until(pattern, draw.time);
    if (held->pattern && pw_evaluated_patterns_equal(held->pattern, evaluated))
        return false;
    g_clear_pointer(&held->pattern, pw_evaluated_pattern_free);
    if (render(sheet, evaluated, held->values, error))
        held->pattern = g_steal_pointer(&evaluated);
    return true;
}

void pw_sheet_draw_noise(const PwSheet *sheet, PwRandomKey key, float *out) {
    for (int i = 0; i < sheet->units.count; i++) {
        PwRect block = sheet->units.rects[i];
        for (int row = block.row; row < block.row + block.rows; row++, out += block.cols)
            pw_random_fill(key, pw_rect_index(pw_frame_rect(&sheet->frame), row, block.col),
                           (size_t)block.cols, out);
    }
}

bool pw_sheet_draw_mask(const PwSheet *sheet, const PwPattern *pattern, const PwEnv *env,
                        PwRandomKey draw, uint8_t **mask, GError **error) {
    if (!*mask && !(*mask = PW_NEW(uint8_t, sheet->count, error)))
        return false;
    g_autofree float *values = PW_NEW(float, sheet->count, error);
    if (!values || !pw_sheet_render(sheet, pattern, env, draw, values, error))
        return false;
    for (size_t unit = 0; unit < sheet->count; unit++)
        (*mask)[unit] = values[unit] != 0;
    return true;
}
