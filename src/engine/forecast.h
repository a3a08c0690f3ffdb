/* What a model will need on some number of ranks, worked out without building it. */
#ifndef PW_ENGINE_FORECAST_H
#define PW_ENGINE_FORECAST_H

#include "engine/options.h"
#include "model/description.h"

typedef struct {
    uint64_t connections; /* its share of the work: cells in the fields of its units */
    uint64_t weight_bytes;
    uint64_t memory_bytes;   /* the peak, with the program itself and saving */
    uint64_t bytes_received; /* at most, in the busiest superstep */
    int neighbours;          /* the ranks that it receives from */
} PwRankForecast;

typedef struct {
    uint64_t connections;
    uint64_t *projection_connections; /* by the model's index */
    int n_ranks;
    PwRankForecast *ranks;
    PwRankForecast worst; /* the largest of each figure */
    int recommended_ranks;
    double supersteps_per_unit_time;
} PwForecast;

/* Also refuses all that pw_engine_new would of the model itself, such as settling that overruns
 * the input period. Not collective. */
PwForecast *pw_forecast_new(const PwModel *model, int ranks, PwPlacement placement, GError **error);
void pw_forecast_free(PwForecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwForecast, pw_forecast_free)

#endif
