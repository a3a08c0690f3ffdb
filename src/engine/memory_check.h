/* Refusing a model that will not fit, before the kernel's out-of-memory killer would. */
#ifndef PW_ENGINE_MEMORY_CHECK_H
#define PW_ENGINE_MEMORY_CHECK_H

#include "comm/comm.h"

/* `bytes` is what this rank will need. It will also reserve `unused` addresses, which count only
 * against the process's own limits. Collective, but only the ranks that do not fit get the error.
 */
bool pw_check_memory(PwComm *comm, uint64_t bytes, uint64_t unused, GError **error);

#endif
