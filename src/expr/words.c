#include "expr/words.h"

#include <string.h>

enum { LONGEST_WORD = 64, MOST_LISTED = 24 };

/* Edits, a swap of neighbours being one, that turn one word into the other. Case is ignored. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strlen(a), cols = strlen(b);
    if (rows > LONGEST_WORD || cols > LONGEST_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= cols; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differ, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][cols];
}

static bool is_part(const char *part, const char *whole) {
    return strlen(part) >= 4 && strstr(whole, part);
}

char *pw_suggestion(const char *name, const char *const *known) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX, count = 0;
    for (; known[count]; count++) {
        size_t edits = distance(name, known[count]);
        bool near = edits <= (strlen(name) + 2) / 3 || is_part(name, known[count]) ||
                    is_part(known[count], name);
        if (near && edits < least) {
            least = edits;
            nearest = known[count];
        }
    }
    if (nearest)
        return g_strdup_printf("; did you mean '%s'?", nearest);
    if (!count || count > MOST_LISTED)
        return g_strdup("");
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return g_strdup_printf("; expected one of: %s", all);
}

PwNumberText pw_number_text(double value) {
    PwNumberText number;
    g_ascii_formatd(number.text, sizeof number.text, "%.15g", value);
    if (g_ascii_strtod(number.text, NULL) != value)
        g_ascii_formatd(number.text, sizeof number.text, "%.17g", value);
    return number;
}
