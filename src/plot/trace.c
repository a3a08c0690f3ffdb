/* A trace as one lane for each rank and device, filled by how its time was spent. */
#include "core/spans.h"
#include "plot/chart.h"

enum { BINS = 240, MOST_LANES = 1 << 16 };
#define WIDTH 360.0

typedef struct {
    gint64 key; /* the rank, then the lane within it */
    float share[PW_SPAN_KINDS][BINS];
} Lane;

typedef struct {
    int rank, lane;
    PwSpanKind kind;
    double start, stop; /* seconds */
} Event;

static bool read_event(const json_t *json, Event *event) {
    const char *phase, *category;
    double start, length;
    if (json_unpack((json_t *)json, "{s:s, s:s, s:i, s:i, s:F, s:F}", "ph", &phase, "cat",
                    &category, "pid", &event->rank, "tid", &event->lane, "ts", &start, "dur",
                    &length) != 0 ||
        !g_str_equal(phase, "X") || event->rank < 0 || event->lane < 0 || length < 0)
        return false;
    event->start = start / 1e6;
    event->stop = start / 1e6 + length / 1e6;
    for (event->kind = 0; event->kind < PW_SPAN_KINDS; event->kind++)
        if (g_str_equal(category, pw_span_kind_name(event->kind)))
            return true;
    return false;
}

static void add_event(GHashTable *lanes, const Event *event, double first, double last) {
    gint64 key = (gint64)event->rank << 32 | event->lane;
    Lane *lane = g_hash_table_lookup(lanes, &key);
    if (!lane) {
        lane = g_new0(Lane, 1);
        lane->key = key;
        g_hash_table_add(lanes, lane);
    }
    double from = (event->start - first) / (last - first) * BINS;
    double to = (event->stop - first) / (last - first) * BINS;
    for (int bin = (int)from; bin < BINS && bin < to; bin++)
        lane->share[event->kind][bin] += (float)(MIN(to, bin + 1) - MAX(from, bin));
}

static PwColour kind_colour(PwSpanKind kind) {
    static const size_t colours[PW_SPAN_KINDS] = {0, 4, 1, 2, 5, 3};
    return pw_series_colour(colours[kind]);
}

/* Stacks the kinds from the floor up, by painting the tallest pile first. */
static void draw_lane(PwPage *page, const Lane *lane, double top, double height) {
    for (int kind = PW_SPAN_KINDS - 1; kind >= 0; kind--) {
        cairo_move_to(page, 0, top + height);
        for (int bin = 0; bin < BINS; bin++) {
            double pile = 0;
            for (int below = 0; below <= kind; below++)
                pile += lane->share[below][bin];
            double y = top + height * (lane->share[kind][bin] > 0 ? 1 - MIN(pile, 1) : 1);
            cairo_line_to(page, WIDTH * bin / BINS, y);
            cairo_line_to(page, WIDTH * (bin + 1) / BINS, y);
        }
        cairo_line_to(page, WIDTH, top + height);
        pw_page_colour(page, kind_colour((PwSpanKind)kind));
        cairo_fill(page);
    }
}

static double mean_share(const Lane *lane, PwSpanKind kind) {
    double sum = 0;
    for (int bin = 0; bin < BINS; bin++)
        sum += lane->share[kind][bin];
    return sum / BINS;
}

static void label_lane(PwPage *page, const Lane *lane, double y) {
    int rank = (int)(lane->key >> 32), device = (int)(lane->key & G_MAXINT32) - 1;
    g_autofree char *name = device < 0 ? g_strdup_printf("rank %d", rank)
                                       : g_strdup_printf("rank %d, device %d", rank, device);
    g_autofree char *busy = g_strdup_printf(
        "%.0f%%", 100 * mean_share(lane, device < 0 ? PW_SPAN_COMPUTE : PW_SPAN_DEVICE_KERNEL));
    pw_page_text(page, -4, y, (PwTextStyle){PW_SMALL, 1, 0.5, false}, name);
    pw_page_text(page, WIDTH + 24, y, (PwTextStyle){PW_SMALL, 1, 0.5, false}, busy);
}

static int compare_lanes(const void *a, const void *b) {
    gint64 first = ((const Lane *)a)->key, second = ((const Lane *)b)->key;
    return (first > second) - (first < second);
}

static void draw_lanes(PwPage *page, GHashTable *table, double seconds) {
    g_autoptr(GList) lanes = g_list_sort(g_hash_table_get_keys(table), compare_lanes);
    guint count = g_hash_table_size(table), index = 0;
    double pitch = MIN(28, 480.0 / count);
    guint labelled = (guint)ceil(9 / pitch);
    bool used[PW_SPAN_KINDS] = {false};
    for (const GList *link = lanes; link; link = link->next, index++) {
        draw_lane(page, link->data, pitch * (index + 0.06), 0.88 * pitch);
        if (index % labelled == 0)
            label_lane(page, link->data, pitch * (index + 0.5));
        for (PwSpanKind kind = 0; kind < PW_SPAN_KINDS; kind++)
            used[kind] |= mean_share(link->data, kind) > 0;
    }
    PwPanel panel = {page, 0, 0, WIDTH, pitch * count, .x = {"wall-clock time (s)", 0, seconds, 0}};
    pw_panel_finish(&panel, NULL);
    pw_page_text(page, WIDTH + 24, -8, (PwTextStyle){PW_SMALL, 1, 0.5, false}, "computing");
    double x = 0;
    for (PwSpanKind kind = 0; kind < PW_SPAN_KINDS; kind++)
        if (used[kind]) {
            g_autofree char *name = pw_quantity_label(pw_span_kind_name(kind), 1);
            pw_page_box(page, x, -10.5, 9, 5, kind_colour(kind));
            x += 20 + pw_page_text(page, x + 12, -8, (PwTextStyle){PW_SMALL, 0, 0.5, false}, name);
        }
}

bool pw_draw_trace(PwChart *chart, PwPage *page, GError **error) {
    const json_t *events = json_object_get(chart->source->trace, "traceEvents");
    double first = INFINITY, last = -INFINITY;
    Event event;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (read_event(json_array_get(events, i), &event)) {
            first = MIN(first, event.start);
            last = MAX(last, event.stop);
        }
    if (!(last > first))
        return pw_bad_input(error, "the trace has no spans of compute, exchange, waiting or I/O");
    g_autoptr(GHashTable) lanes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (read_event(json_array_get(events, i), &event))
            add_event(lanes, &event, first, last);
        if (g_hash_table_size(lanes) > MOST_LANES)
            return pw_bad_input(error, "the trace has over %d lanes", MOST_LANES);
    }
    draw_lanes(page, lanes, last - first);
    return true;
}
