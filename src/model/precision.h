/* The parameter `precision`, which says how weights are stored. Unlike `seed` it is declared only
 * when it is set, so a model may have a parameter of its own with that name. */
#ifndef PW_MODEL_PRECISION_H
#define PW_MODEL_PRECISION_H

#include "model/parameters.h"

/* Declares it if `declarations` or `settings` ask for it. It may remove a setting of the default.
 */
void pw_precision_declare(PwNode *declarations, PwNode *settings);
/* Refuses any value but `single` and `half`. */
bool pw_precision_read(PwParameters *parameters, bool *half, GError **error);
/* For a model that has started, in `half` precision or not: removes its setting from `settings`, or
 * refuses a change. */
bool pw_precision_keep(const PwParameters *parameters, bool half, PwNode *settings, GError **error);

#endif
