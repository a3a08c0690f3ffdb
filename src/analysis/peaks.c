/* Feature maps and tuning curves: each unit's peak response for each value of some features, over
 * all the others. A rank keeps the peaks of its own units, and only results travel. */
#include "analysis/readout.h"

typedef struct {
    PwFeatureList by;
    size_t planes;
    float *peaks; /* [planes][units] */
    PwResult *preference, *selectivity, *tuning;
} Table;

typedef struct {
    Table tables[PW_MAX_FEATURES + 1];
    int count;
    float *local[2]; /* [units] */
    float *whole;    /* [rows][cols] */
} Peaks;

static bool wanted(const PwStage *stage) {
    return stage->maps.count > 0 || stage->tuning.count > 0;
}

static Table *add_table(Peaks *peaks, const PwSession *session, PwFeatureList by, GError **error) {
    Table *table = &peaks->tables[peaks->count++];
    *table = (Table){by, .planes = 1};
    for (int i = 0; i < by.count; i++)
        table->planes *= session->stage->features[by.items[i]].length;
    table->peaks = PW_NEW(float, table->planes * session->units, error);
    if (!table->peaks)
        return NULL;
    for (size_t i = 0; i < table->planes * session->units; i++)
        table->peaks[i] = -INFINITY;
    return table;
}

static bool add_map(Peaks *peaks, const PwSession *session, int feature, GError **error) {
    const PwAxis *axis = &session->stage->features[feature];
    g_autofree char *preference = g_strconcat(axis->name, "_preference", NULL);
    g_autofree char *selectivity = g_strconcat(axis->name, "_selectivity", NULL);
    Table *table = add_table(peaks, session, (PwFeatureList){1, {feature}}, error);
    if (table)
        table->preference = pw_session_add(session, session->sheet, preference,
                                           PW_RESULT_PREFERENCE, NULL, 0, error);
    if (!table || !table->preference)
        return false;
    table->preference->period = axis->period;
    table->selectivity =
        pw_session_add(session, session->sheet, selectivity, PW_RESULT_SELECTIVITY, NULL, 0, error);
    return table->selectivity != NULL;
}

static bool add_tuning(Peaks *peaks, const PwSession *session, GError **error) {
    PwFeatureList by = session->stage->tuning;
    PwAxis axes[PW_MAX_FEATURES];
    for (int i = 0; i < by.count; i++)
        axes[i] = session->stage->features[by.items[i]];
    Table *table = add_table(peaks, session, by, error);
    if (table)
        table->tuning = pw_session_add(session, session->sheet, "tuning", PW_RESULT_TUNING, axes,
                                       by.count, error);
    return table && table->tuning;
}

static bool begin(void *state, const PwSession *session, GError **error) {
    Peaks *peaks = state;
    const PwStage *stage = session->stage;
    for (int i = 0; i < stage->maps.count; i++)
        if (!add_map(peaks, session, stage->maps.items[i], error))
            return false;
    if (stage->tuning.count > 0 && !add_tuning(peaks, session, error))
        return false;
    peaks->local[0] = PW_NEW(float, session->units, error);
    peaks->local[1] = PW_NEW(float, session->units, error);
    peaks->whole = PW_NEW(float, pw_rect_cells(pw_frame_rect(&session->spec->frame)), error);
    return peaks->whole != NULL;
}

static void after_trial(void *state, const PwSession *session) {
    const Peaks *peaks = state;
    const PwStage *stage = session->stage;
    const float *activity = session->response;
    for (const Table *table = peaks->tables; table < peaks->tables + peaks->count; table++) {
        size_t plane = 0;
        for (int i = 0; i < table->by.count; i++)
            plane = plane * stage->features[table->by.items[i]].length +
                    pw_stage_index(stage, session->trial, table->by.items[i]);
        float *peak = table->peaks + plane * session->units;
        for (size_t unit = 0; unit < session->units; unit++)
            peak[unit] = MAX(peak[unit], activity[unit]);
    }
}

/* One unit's peaks are `stride` apart. One below zero, as afferent input can be, is no response. */
static void summarise(const PwAxis *axis, const double (*directions)[2], const float *peaks,
                      size_t stride, float *preference, float *selectivity) {
    double total = 0, highest = 0, moment = 0, along = 0, across = 0, count = (double)axis->length;
    for (size_t i = 0; i < axis->length; i++) {
        double peak = MAX(peaks[i * stride], 0);
        total += peak;
        highest = MAX(highest, peak);
        moment += peak * axis->values[i];
        along += peak * directions[i][0];
        across += peak * directions[i][1];
    }
    if (total == 0) {
        *preference = *selectivity = 0;
    } else if (axis->period > 0) {
        *preference = pw_cyclic_mean(along, across, axis->period);
        *selectivity = (float)(hypot(along, across) / total);
    } else {
        *preference = (float)(moment / total);
        *selectivity = count > 1 ? (float)((highest / total - 1 / count) / (1 - 1 / count)) : 1;
    }
}

static void finish_map(const Peaks *peaks, const Table *table, const PwSession *session) {
    const PwAxis *axis = &session->stage->features[table->by.items[0]];
    g_autofree double *directions = g_new0(double, 2 * axis->length);
    for (size_t i = 0; axis->period > 0 && i < axis->length; i++)
        sincos(2 * G_PI * axis->values[i] / axis->period, &directions[2 * i + 1],
               &directions[2 * i]);
    for (size_t unit = 0; unit < session->units; unit++)
        summarise(axis, (const double(*)[2])directions, table->peaks + unit, session->units,
                  &peaks->local[0][unit], &peaks->local[1][unit]);
    pw_engine_gather(session->copy, session->sheet, peaks->local[0], sizeof(float),
                     table->preference->values);
    pw_engine_gather(session->copy, session->sheet, peaks->local[1], sizeof(float),
                     table->selectivity->values);
}

/* Saturation hides tuning when a unit's lowest peak is already the sheet's highest. */
static void check_responses(const Peaks *peaks, const PwSession *session) {
    const Table *table = &peaks->tables[0];
    double ceiling = 0;
    for (size_t unit = 0; unit < session->units; unit++) {
        peaks->local[0][unit] = INFINITY;
        for (size_t plane = 0; plane < table->planes; plane++) {
            float peak = table->peaks[plane * session->units + unit];
            peaks->local[0][unit] = MIN(peaks->local[0][unit], peak);
            ceiling = MAX(ceiling, peak);
        }
    }
    pw_comm_max(pw_engine_comm(session->copy), &ceiling, 1);
    pw_engine_gather(session->copy, session->sheet, peaks->local[0], sizeof(float), peaks->whole);
    if (ceiling == 0)
        pw_session_warn(session, session->sheet, false);
    else if (pw_mostly_at(peaks->whole, pw_rect_cells(pw_frame_rect(&session->spec->frame)),
                          ceiling))
        pw_session_warn(session, session->sheet, true);
}

static bool end(void *state, const PwSession *session, GError **error) {
    (void)error;
    const Peaks *peaks = state;
    size_t cells = pw_rect_cells(pw_frame_rect(&session->spec->frame));
    for (const Table *table = peaks->tables; table < peaks->tables + peaks->count; table++) {
        if (table->preference)
            finish_map(peaks, table, session);
        for (size_t plane = 0; table->tuning && plane < table->planes; plane++)
            pw_engine_gather(session->copy, session->sheet, table->peaks + plane * session->units,
                             sizeof(float), table->tuning->values + plane * cells);
    }
    check_responses(peaks, session);
    return true;
}

static void clear(void *state) {
    Peaks *peaks = state;
    for (int i = 0; i < peaks->count; i++)
        g_free(peaks->tables[i].peaks);
    g_free(peaks->local[0]);
    g_free(peaks->local[1]);
    g_free(peaks->whole);
}

const PwReadout pw_readout_peaks = {sizeof(Peaks), wanted, begin, NULL, after_trial, end, clear};
