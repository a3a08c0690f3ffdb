#include "api/api.h"

#include "analysis/analyse.h"
#include "io/inspect.h"
#include "plot/plot.h"

char *pw_file_describe(const char *path, bool json, PwWorld *world, GError **error) {
    g_autoptr(PwComm) comm = pw_world_duplicate(world);
    return pw_file_info(path, json, comm, error);
}

char *pw_file_compare(const char *a, const char *b, double tolerance, bool *same, PwWorld *world,
                      GError **error) {
    if (!(tolerance >= 0)) {
        pw_bad_input(error, "a tolerance cannot be %g", tolerance);
        return NULL;
    }
    g_autoptr(PwComm) comm = pw_world_duplicate(world);
    return pw_file_diff(a, b, tolerance, same, comm, error);
}

char *pw_file_analyse(const char *source, double area, const char *against, bool json,
                      PwNotice notice, void *notice_data, GError **error) {
    g_autoptr(PwAnalysis) analysis = pw_analyse(source, area, against, error);
    if (!analysis)
        return NULL;
    pw_notice_warnings(notice, notice_data, pw_analysis_warnings(analysis));
    return json ? pw_analysis_json(analysis) : pw_analysis_text(analysis);
}

char **pw_file_figures(const char *source, GError **error) {
    return pw_plot_list(source, error);
}

char **pw_file_plot(const char *source, const char *figure, const char *output, GError **error) {
    return pw_plot(source, figure, output, error);
}
