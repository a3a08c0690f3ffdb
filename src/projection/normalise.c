#include "projection/projection.h"

void pw_normalise(PwProjection *const *group, size_t members, PwNorm norm, const uint8_t *marked,
                  double *sums, size_t count) {
    if (norm == PW_NORM_NONE)
        return;
    for (size_t unit = pw_next_marked(marked, 0, count); unit < count;
         unit = pw_next_marked(marked, unit + 1, count))
        sums[unit] = 0;
    for (size_t i = 0; i < members; i++)
        group[i]->ops->add_sums(group[i], marked, sums);
    if (norm == PW_NORM_L2)
        for (size_t unit = pw_next_marked(marked, 0, count); unit < count;
             unit = pw_next_marked(marked, unit + 1, count))
            sums[unit] = sqrt(sums[unit]);
    for (size_t i = 0; i < members; i++)
        group[i]->ops->divide(group[i], marked, sums);
}
