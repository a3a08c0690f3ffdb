/* How a model is run. Only the `blas` kernel can change a bit of the results. */
#ifndef PW_ENGINE_OPTIONS_H
#define PW_ENGINE_OPTIONS_H

#include "core/spans.h"
#include "parallel/partition.h"

/* All zeros gives the defaults. */
typedef struct {
    int threads;        /* 0: pw_default_threads, or fewer for a small model */
    const char *kernel; /* NULL or "auto": the fastest that this CPU has */
    PwPlacement placement;
    const char *devices; /* NULL, or as --devices takes them */
    bool no_early;       /* never start a projection before its matrix is delivered */
    bool no_pruning;     /* compute every response in full at delivery, wanted or not */
    bool blank_weights;  /* leave them unset, for the caller to restore */
    PwSpans *spans;      /* NULL, or where to account for time; it must outlive the engine */
} PwEngineOptions;

#endif
