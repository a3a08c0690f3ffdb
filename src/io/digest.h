/* A fingerprint of the whole simulation state, and of nothing else. */
#ifndef PW_IO_DIGEST_H
#define PW_IO_DIGEST_H

#include "engine/engine.h"

/* 16 hexadecimal digits, for g_free. Collective. */
char *pw_digest(PwEngine *engine, GError **error);

#endif
