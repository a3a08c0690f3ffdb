/* Figures of maps files, state files, models and traces. Nothing here is collective. */
#ifndef PW_PLOT_PLOT_H
#define PW_PLOT_PLOT_H

#include "core/base.h"

/* Draws `what` of `source` to `output`, whose ending chooses PNG, PDF or SVG. With `what` NULL it
 * draws the first of pw_plot_list. `source` is a maps or state file, FILE.h5:DATASET, a trace, a
 * model file or the bare name of an installed model. A figure of many frames goes to numbered
 * files: "wave.png" gives "wave-0000.png" and so on. Returns the paths written, for g_strfreev. */
char **pw_plot(const char *source, const char *what, const char *output, GError **error);

/* The names of the figures that `source` has, the most useful first, for g_strfreev. */
char **pw_plot_list(const char *source, GError **error);

#endif
