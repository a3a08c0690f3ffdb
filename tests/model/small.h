/* A small model to edit, and comparing two models by all that they would do. */
#ifndef PW_TESTS_MODEL_SMALL_H
#define PW_TESTS_MODEL_SMALL_H

#include "read.h"

extern const char SMALL[];

/* With every `old`, of which there must be one, replaced. For g_free. */
char *edited(const char *text, const char *old, const char *replacement);

const PwSheetSpec *sheet_named(const PwModel *model, const char *name);
const PwProjectionSpec *projection_named(const PwModel *model, const char *to, const char *name);

/* Every number and a digest of every pattern, at a few times, a line each. For g_free. */
char *behaviour(const PwModel *model);
void expect_same_behaviour(const PwModel *a, const PwModel *b, const char *what);

/* A fixture: the test runs in an empty folder, whose name has a space and brackets. */
void enter_scratch(void);
void leave_scratch(void);
void write_file(const char *path, const char *text);

#endif
