/* How a projection's activity enters its sheet's input. */
#ifndef PW_SHEET_COMBINE_H
#define PW_SHEET_COMBINE_H

typedef enum {
    PW_COMBINE_ADD,
    PW_COMBINE_DIVIDE,
    PW_COMBINE_MULTIPLY,
    PW_COMBINE_NONE, /* not at all: it only modulates or teaches another projection */
} PwCombine;

#endif
