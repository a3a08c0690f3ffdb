#include "engine/decomposition.h"
#include "parallel/exchange.h"

enum { MOST_RANKS = 1 << 16 };
/* A matrix's values, and the index of those that are active. */
enum { MATRIX_CELL_BYTES = 8 };
enum { PAGE_BYTES = 4096 };

/* The program, its libraries and the buffers for saving, alone and with MPI started, as measured
 * with Debian 12's packages. */
static const uint64_t SOLO_BYTES = 32000000, MPI_BYTES = 42000000;
/* A rank with fewer connections than this spends much of an iteration on messages. */
static const uint64_t CONNECTIONS_PER_RANK = 4000000;
static const size_t UNITS_PER_RANK = 256;

uint64_t pw_program_bytes(int ranks) {
    return ranks > 1 ? MPI_BYTES : SOLO_BYTES;
}

PwWeightForecast pw_forecast_weights(const PwDecomposition *decomposition,
                                     const PwLocalPartition *local, int index) {
    PwProjectionPlan plan = decomposition->plans[index];
    plan.plastic = decomposition->becomes_plastic[index];
    const PwConnectionCounts *counts = &local->counts[index];
    PwWeightForecast weights = {.uniform = pw_plan_is_uniform(&plan)};
    uint64_t lines = weights.uniform ? counts->distinct_lines : counts->lines;
    const uint64_t kept = (uint64_t)((double)lines * decomposition->shares_kept[index]);
    weights.bytes = kept * pw_line_bytes(plan.half_precision);
    weights.unused_bytes = (lines - kept) * pw_line_bytes(plan.half_precision);
    /* A weight cache is seldom more than three quarters full. */
    if (!weights.uniform && lines >= PW_MIN_LINES_TO_CACHE &&
        decomposition->timing->deliveries[index] > 2)
        weights.cache_bytes = weights.bytes / PW_CACHE_DIVISOR * 3 / 4;
    return weights;
}

static void add_projection(const PwDecomposition *decomposition, const PwLocalPartition *local,
                           int index, PwRankForecast *rank) {
    const PwConnectionCounts *counts = &local->counts[index];
    const PwWeightForecast weights = pw_forecast_weights(decomposition, local, index);
    size_t unit_bytes = sizeof(PwCell) + 2 * sizeof(float) + sizeof(double) +
                        (sizeof(PwTile) + sizeof(PwUpdate)) / PW_LANES;
    const PwFormula *formula = decomposition->model->projections[index].learning_formula;
    if (formula)
        unit_bytes +=
            (size_t)formula->n_variables * sizeof(float) + PW_N_COEFFICIENTS * sizeof(double);
    rank->connections += counts->connections;
    rank->weight_bytes += weights.bytes;
    rank->memory_bytes +=
        weights.bytes + weights.cache_bytes + unit_bytes * pw_region_cells(&local->weights[index]) +
        2 * sizeof(float) *
            pw_region_cells(&local->units[decomposition->model->projections[index].to]);
    rank->memory_bytes += counts->distinct_lines * sizeof(uint16_t);
    /* Each tile of sparse weights has an outline of its own, and part of a page to spare. */
    rank->memory_bytes +=
        MIN(weights.unused_bytes,
            weights.bytes / 8 + pw_region_cells(&local->weights[index]) / PW_LANES * PAGE_BYTES);
    const PwProjectionSpec *spec = &decomposition->model->projections[index];
    size_t source_cells = pw_rect_cells(local->windows[spec->from]);
    /* Periodic fields read a copy of their cells, with its index, in which the edges are joined. */
    if (spec->periodic) {
        source_cells = decomposition->partitions[spec->to].square
                           ? pw_rect_cells(pw_region_bounds(&counts->reads))
                           : pw_region_cells(&counts->reads);
        rank->memory_bytes += MATRIX_CELL_BYTES * source_cells;
    }
    /* A convolution keeps its field once for each chain, and a copy of its source for each thread.
     * A forecast is for one thread. */
    const size_t side = 2 * (size_t)decomposition->plans[index].geometry.half + 1;
    if (weights.uniform)
        rank->memory_bytes += sizeof(float) * (source_cells + PW_PATCH_ROWS * side * side);
}

static uint64_t sheet_bytes(const PwDecomposition *decomposition, const PwLocalPartition *local,
                            int index) {
    /* Activity, position and marks for each unit, and some state for each function. */
    const PwSheetSpec *sheet = &decomposition->model->sheets[index];
    size_t unit_bytes = 16;
    for (int i = 0; i < sheet->n_transfers; i++) {
        const PwFormula *formula = sheet->transfers[i].formula;
        unit_bytes += sizeof(float) * (formula ? (size_t)formula->n_variables : 3);
    }
    const size_t cells =
        MAX(pw_rect_cells(local->windows[index]), pw_region_cells(&local->held[index]));
    return unit_bytes * pw_region_cells(&local->units[index]) +
           MATRIX_CELL_BYTES * (size_t)decomposition->timing->matrices[index] * cells;
}

static void add_halos(const PwDecomposition *decomposition, const PwLocalPartition *local,
                      PwRankForecast *rank) {
    const PwModel *model = decomposition->model;
    g_autofree uint64_t *bytes = g_new0(uint64_t, model->n_sheets);
    g_autoptr(GHashTable) neighbours = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < model->n_sheets; i++) {
        g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
        /* The rank's own blocks come first. */
        for (int k = local->owned[i].count; k < local->held[i].count; k++) {
            pw_partition_owners(&decomposition->partitions[i], local->held[i].rects[k], owners);
            bytes[i] += pw_rect_cells(local->held[i].rects[k]) * sizeof(float);
        }
        bytes[i] += (uint64_t)g_hash_table_size(owners) * PW_EXCHANGE_HEADER_BYTES;
        rank->memory_bytes += 2 * bytes[i];
        GHashTableIter iter;
        void *owner;
        for (g_hash_table_iter_init(&iter, owners); g_hash_table_iter_next(&iter, &owner, NULL);)
            g_hash_table_add(neighbours, owner);
    }
    rank->neighbours = (int)g_hash_table_size(neighbours);
    GHashTableIter iter;
    void *set;
    for (g_hash_table_iter_init(&iter, decomposition->timing->senders);
         g_hash_table_iter_next(&iter, &set, NULL);) {
        const bool *sends = g_bytes_get_data(set, NULL);
        uint64_t together = 0;
        for (int i = 0; i < model->n_sheets; i++)
            together += sends[i] ? bytes[i] : 0;
        rank->bytes_received = MAX(rank->bytes_received, together);
    }
}

static void add_broadcasts(const PwDecomposition *decomposition, const PwLocalPartition *local,
                           PwRankForecast *rank) {
    const PwModel *model = decomposition->model;
    g_autoptr(GHashTable) neighbours = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < model->n_projections; i++)
        if (decomposition->owners[i] != local->rank) {
            rank->bytes_received +=
                pw_region_cells(&local->units[model->projections[i].to]) * sizeof(float);
            g_hash_table_add(neighbours, GINT_TO_POINTER(decomposition->owners[i]));
        }
    rank->neighbours = (int)g_hash_table_size(neighbours);
}

PwRankForecast pw_forecast_rank(const PwDecomposition *decomposition,
                                const PwLocalPartition *local) {
    PwRankForecast rank = {.memory_bytes = pw_program_bytes(decomposition->ranks)};
    for (int i = 0; i < local->n_projections; i++)
        add_projection(decomposition, local, i, &rank);
    for (int i = 0; i < local->n_sheets; i++)
        rank.memory_bytes += sheet_bytes(decomposition, local, i);
    if (decomposition->placement == PW_PLACEMENT_WHOLE)
        add_broadcasts(decomposition, local, &rank);
    else
        add_halos(decomposition, local, &rank);
    return rank;
}

/* The largest power of two that leaves each rank enough to do. */
static int recommend(const PwModel *model, PwPlacement placement, uint64_t connections) {
    uint64_t most = 0;
    for (int i = 0; i < model->n_projections; i++) {
        const PwProjectionSpec *spec = &model->projections[i];
        if (placement == PW_PLACEMENT_WHOLE)
            most += spec->group == i;
        else
            most = MAX(most, pw_rect_cells(pw_frame_rect(&model->sheets[spec->to].frame)) /
                                 UNITS_PER_RANK);
    }
    most = MIN(most, connections / CONNECTIONS_PER_RANK);
    int ranks = 1;
    while (ranks < MOST_RANKS && 2 * (uint64_t)ranks <= most)
        ranks *= 2;
    return ranks;
}

PwForecast *pw_forecast_new(const PwModel *model, int ranks, PwPlacement placement,
                            GError **error) {
    if (ranks < 1 || ranks > MOST_RANKS) {
        pw_bad_input(error, "the number of ranks must be from 1 to %d, not %d", MOST_RANKS, ranks);
        return NULL;
    }
    g_autoptr(PwDecomposition) decomposition = pw_decomposition_new(model, ranks, placement, error);
    if (!decomposition)
        return NULL;
    g_autoptr(PwForecast) forecast = g_new(PwForecast, 1);
    *forecast = (PwForecast){.projection_connections = g_new0(uint64_t, model->n_projections),
                             .n_ranks = ranks,
                             .ranks = g_new0(PwRankForecast, ranks),
                             .supersteps_per_unit_time = decomposition->timing->instants_per_unit};
    PwRankForecast *worst = &forecast->worst;
    for (int i = 0; i < ranks; i++) {
        g_autoptr(PwLocalPartition) local = pw_local_partition_new(decomposition, i, error);
        if (!local)
            return NULL;
        for (int k = 0; k < model->n_projections; k++)
            forecast->projection_connections[k] += local->counts[k].connections;
        PwRankForecast rank = forecast->ranks[i] = pw_forecast_rank(decomposition, local);
        forecast->connections += rank.connections;
        worst->connections = MAX(worst->connections, rank.connections);
        worst->weight_bytes = MAX(worst->weight_bytes, rank.weight_bytes);
        worst->memory_bytes = MAX(worst->memory_bytes, rank.memory_bytes);
        worst->bytes_received = MAX(worst->bytes_received, rank.bytes_received);
        worst->neighbours = MAX(worst->neighbours, rank.neighbours);
    }
    forecast->recommended_ranks = recommend(model, placement, forecast->connections);
    return g_steal_pointer(&forecast);
}

void pw_forecast_free(PwForecast *forecast) {
    if (!forecast)
        return;
    g_free(forecast->projection_connections);
    g_free(forecast->ranks);
    g_free(forecast);
}
