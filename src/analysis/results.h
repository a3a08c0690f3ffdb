/* What a measurement gives: named arrays with named axes, and the options that produced them.
 * A maps file holds exactly this. Nothing here is collective. */
#ifndef PW_ANALYSIS_RESULTS_H
#define PW_ANALYSIS_RESULTS_H

#include "core/frame.h"

#define PW_MAX_AXES 8

typedef struct {
    char *name; /* "y", "x", "time", or a feature's */
    size_t length;
    double *values;
    double period; /* of a cyclic feature, else 0 */
} PwAxis;

typedef struct {
    char *path; /* "V1/orientation_preference" */
    char *kind; /* "preference", "selectivity", "tuning", "decoded", ... */
    int n_axes;
    PwAxis axes[PW_MAX_AXES];
    double period; /* of cyclic values, else 0 */
    float *values; /* row-major over the axes */
} PwResult;

typedef struct {
    GPtrArray *arrays;   /* of PwResult */
    GPtrArray *warnings; /* of char *: a silent or saturated sheet, for the caller to show */
    GHashTable *notes;   /* the file's text attributes, by name: "protocol", "settings", ... */
    double time;         /* of the model when it was measured */
} PwResults;

PwResults *pw_results_new(void);
void pw_results_free(PwResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwResults, pw_results_free)

/* NULL if there is none. A leading slash does no harm. */
const PwResult *pw_results_find(const PwResults *results, const char *path);

/* Refuses a place that cannot be written, and any existing file but a maps file unless `force`.
 * A state file is refused even then. Call it before measuring. */
bool pw_results_check_target(const char *path, bool force, GError **error);
/* Writes beside `path` and renames. Call it on one rank. */
bool pw_results_write(const PwResults *results, const char *path, GError **error);
PwResults *pw_results_read(const char *path, GError **error);

#endif
