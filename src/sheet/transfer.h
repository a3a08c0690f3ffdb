#ifndef PW_SHEET_TRANSFER_H
#define PW_SHEET_TRANSFER_H

#include "core/registry.h"
#include <pinwheel/transfer.h>

/* Of PwTransferClass. */
PwRegistry *pw_transfer_registry(void);

#endif
