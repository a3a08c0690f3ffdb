/* Pieces of messages. */
#ifndef PW_EXPR_WORDS_H
#define PW_EXPR_WORDS_H

#include "core/base.h"

/* "; did you mean 'x'?" if one of `known`, which ends in NULL, is near `name`. Else a list of them
 * if they are few, or nothing. For g_free. */
char *pw_suggestion(const char *name, const char *const *known);

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} PwNumberText;

/* The shortest of the usual spellings that reads back exactly, in any locale. */
PwNumberText pw_number_text(double value);

#endif
