/* Errors and exact time, which every other header uses. */
#ifndef PINWHEEL_BASE_H
#define PINWHEEL_BASE_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

G_BEGIN_DECLS

/* Marks what the shared library exports. */
#define PW_API __attribute__((visibility("default")))

#define PW_ERROR (pw_error_quark())
PW_API GQuark pw_error_quark(void);

typedef enum {
    PW_ERROR_FAILED = 1, /* the work could not be done: memory, disk, a non-finite value */
    PW_ERROR_INPUT = 2,  /* a file, parameter or argument is wrong */
} PwErrorCode;

/* Simulated time in whole millionths. */
typedef int64_t PwTime;
#define PW_TIME_UNIT INT64_C(1000000)
#define PW_TIME_NEVER INT64_MAX

/* Rounds to the nearest millionth. False unless `value` is finite and at most 1e12 in size. */
PW_API bool pw_time_from_double(double value, PwTime *time);
PW_API double pw_time_to_double(PwTime time);

G_END_DECLS

#endif
