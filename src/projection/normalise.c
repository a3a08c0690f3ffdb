#include "projection/projection.h"

#include "core/threads.h"

enum { RUN = 1024 };

typedef struct {
    PwProjection *const *group;
    size_t members;
    PwNorm norm;
    const uint8_t *marked;
    size_t count;
} Normalisation;

static size_t list_marked(const uint8_t *marked, size_t unit, size_t end, size_t *units) {
    size_t count = 0;
    for (uint64_t some; marked && unit + sizeof some <= end; unit += sizeof some) {
        memcpy(&some, marked + unit, sizeof some);
        for (size_t i = 0; some && i < sizeof some; i++) {
            units[count] = unit + i;
            count += marked[unit + i] != 0;
        }
    }
    for (; unit < end; unit++) {
        units[count] = unit;
        count += !marked || marked[unit];
    }
    return count;
}

static void normalise_list(const Normalisation *work, PwUnitList list) {
    double sums[RUN];
    memset(sums, 0, list.count * sizeof *sums);
    for (size_t i = 0; i < work->members; i++)
        work->group[i]->ops->add_sums(work->group[i], list, sums);
    for (size_t i = 0; work->norm == PW_NORM_L2 && i < list.count; i++)
        sums[i] = sqrt(sums[i]);
    for (size_t i = 0; i < work->members; i++)
        work->group[i]->ops->divide(work->group[i], list, sums);
}

static uint64_t normalise_on_thread(const void *data, uint32_t thread, uint32_t threads) {
    const Normalisation *work = data;
    const size_t end = pw_part_start(work->count, thread + 1, threads);
    for (size_t first = pw_part_start(work->count, thread, threads); first < end; first += RUN) {
        size_t units[RUN];
        const size_t count = list_marked(work->marked, first, MIN(first + RUN, end), units);
        normalise_list(work, (PwUnitList){units, count});
    }
    return 0;
}

void pw_normalise(PwProjection *const *group, size_t members, PwNorm norm, const uint8_t *marked,
                  int threads) {
    /* A rank may have a sheet, and none of the weights into it. */
    const size_t count = pw_region_cells(group[0]->ops->contents(group[0]).units);
    if (norm != PW_NORM_NONE)
        pw_run_on_threads(pw_light_threads(count, threads), normalise_on_thread,
                          &(Normalisation){group, members, norm, marked, count});
}
