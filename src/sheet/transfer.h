/* The transfer functions, by name. */
#ifndef PW_SHEET_TRANSFER_H
#define PW_SHEET_TRANSFER_H

#include "core/registry.h"
#include <pinwheel/transfer.h>

/* Of PwTransferClass. */
PwRegistry *pw_transfer_registry(void);

/* For PwTransferClass.sensitive, where one level serves every unit. */
void pw_mark_above(const float *bound, float level, size_t count, uint8_t *wanted);

#endif
