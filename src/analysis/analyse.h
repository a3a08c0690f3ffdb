/* The statistics of an orientation map in a file. Nothing here is collective. */
#ifndef PW_ANALYSIS_ANALYSE_H
#define PW_ANALYSIS_ANALYSE_H

#include "core/base.h"

typedef struct PwAnalysis PwAnalysis;

/* `source` and `against` are FILE.h5 or FILE.h5:DATASET; `against` may be NULL. `area` is the width
 * of the central square to analyse, or 0 for the whole map. Of maps taken during a run, the last
 * is analysed, and a summary of each is added. */
PwAnalysis *pw_analyse(const char *source, double area, const char *against, GError **error);
void pw_analysis_free(PwAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwAnalysis, pw_analysis_free)

/* What the command prints, with and without --json. Each ends in a newline. For g_free. */
char *pw_analysis_json(const PwAnalysis *analysis);
char *pw_analysis_text(const PwAnalysis *analysis);
/* Of char *, such as that the map is silent. The analysis keeps them. */
const GPtrArray *pw_analysis_warnings(const PwAnalysis *analysis);

#endif
