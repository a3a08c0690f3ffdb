/* A closed loop: an eye sees a spot, and turns towards wherever V1 is active. Each iteration's
 * input depends on the last one's activity.
 *
 *     cc closed_loop.c $(pkg-config --cflags --libs pinwheel) -o closed_loop && ./closed_loop
 */
#include <pinwheel/pinwheel.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    double x, y;
} Point;

static PwSheetInfo sheet_named(const PwSimulation *sim, const char *name) {
    PwSheetInfo sheet = {0};
    for (int i = 0; pw_model_sheet_info(pw_simulation_model(sim), i, &sheet); i++)
        if (strcmp(sheet.name, name) == 0)
            break;
    return sheet;
}

static Point cell_centre(const PwSheetInfo *sheet, int index) {
    int row = index / sheet->cols, col = index % sheet->cols;
    return (Point){sheet->left + (col + 0.5) / sheet->density,
                   sheet->top - (row + 0.5) / sheet->density};
}

static bool show_spot(PwSimulation *sim, Point spot, GError **error) {
    PwSheetInfo retina = sheet_named(sim, "Retina");
    g_autofree float *frame = g_new(float, (size_t)retina.rows *retina.cols);
    for (int i = 0; i < retina.rows * retina.cols; i++) {
        Point cell = cell_centre(&retina, i);
        frame[i] = (float)exp(-pow(hypot(cell.x - spot.x, cell.y - spot.y) / 0.1, 2));
    }
    return pw_simulation_push(sim, "Retina", frame, retina.rows, retina.cols, error);
}

/* Turning the eye moves the spot the other way. */
static bool turn_eye(PwSimulation *sim, Point *spot, GError **error) {
    PwSheetInfo v1 = sheet_named(sim, "V1");
    g_autoptr(PwArray) activity = pw_simulation_activity(sim, "V1", error);
    if (!activity)
        return false;
    Point sum = {0, 0};
    double total = 0;
    for (int i = 0; i < v1.rows * v1.cols; i++) {
        sum.x += activity->values[i] * cell_centre(&v1, i).x;
        sum.y += activity->values[i] * cell_centre(&v1, i).y;
        total += activity->values[i];
    }
    if (total > 0)
        *spot = (Point){spot->x - 0.5 * sum.x / total, spot->y - 0.5 * sum.y / total};
    return true;
}

int main(void) {
    g_autoptr(GError) error = NULL;
    PwOptions options = {.parameters = (const char *[]){"cortex_density=24", NULL}};
    g_autoptr(PwSimulation) sim = pw_simulation_open("gcal", &options, &error);
    Point spot = {0.35, -0.25};
    bool ok = sim != NULL;
    for (int iteration = 0; ok && iteration < 10; iteration++) {
        printf("%+.3f %+.3f\n", spot.x, spot.y);
        ok = show_spot(sim, spot, &error) && pw_simulation_step(sim, PW_TIME_UNIT, &error) &&
             turn_eye(sim, &spot, &error);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error->message);
    return !ok;
}
