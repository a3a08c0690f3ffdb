/* The built-in patterns. A new one is a file, a line here and a line in classes.c. */
#ifndef PW_PATTERN_CLASSES_H
#define PW_PATTERN_CLASSES_H

#include "core/registry.h"
#include <pinwheel/pattern.h>

/* Of PwPatternClass. */
PwRegistry *pw_pattern_registry(void);
/* Only these are certain to say whether they read the time and random numbers. */
bool pw_pattern_is_built_in(const PwPatternClass *type);

extern const PwPatternClass pw_constant_pattern, pw_noise_pattern;
extern const PwPatternClass pw_gaussian_pattern, pw_cloud_pattern, pw_gabor_pattern;
extern const PwPatternClass pw_sine_grating_pattern, pw_square_grating_pattern;
extern const PwPatternClass pw_disk_pattern, pw_ring_pattern, pw_line_pattern, pw_rectangle_pattern;
extern const PwPatternClass pw_image_pattern, pw_array_pattern;
extern const PwPatternClass pw_crossing_line_pattern, pw_whiskers_pattern;
/* This has a PwFormula in place of a function. */
extern const PwPatternClass pw_formula_pattern;
/* These two have parts in place of a function. */
extern const PwPatternClass pw_composite_pattern, pw_select_pattern;

#endif
