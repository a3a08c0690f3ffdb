/* Every rank's timeline as Chrome trace-event JSON: {"traceEvents": [...]}. A span is an event with
 * "ph": "X", "pid" its rank, "tid" its lane (0 the host, 1 + n a device), "cat" from
 * pw_span_kind_name, "ts" and "dur" in microseconds, and "args": {"bytes": N}. Events with
 * "ph": "M" name the ranks and lanes. */
#ifndef PW_IO_TRACE_H
#define PW_IO_TRACE_H

#include "comm/comm.h"
#include "core/spans.h"

/* Makes `spans` keep a timeline, of a size that suits the number of ranks. */
void pw_trace_start(PwSpans *spans, const PwComm *comm);
/* Collective. */
bool pw_trace_write(const PwSpans *spans, PwComm *comm, const char *path, GError **error);

#endif
