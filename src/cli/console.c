/* All that the command prints. Results go to standard output, and the rest to standard error. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct {
    bool speaks; /* this is rank 0 */
    bool quiet, terminal;
    bool bar_drawn; /* the cursor is at the end of one */

    const char *unit;
    double first;
    double began, shown; /* in seconds */
    double shown_share;
} console = {.speaks = true};

void console_start(int rank, bool quiet) {
    console.speaks = rank == 0;
    console.quiet = quiet;
    console.terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void erase_bar(void) {
    if (console.bar_drawn)
        fputs("\r\033[K", stderr);
    console.bar_drawn = false;
}

void console_result(const char *text) {
    if (console.speaks && text && *text)
        printf("%s%s", text, g_str_has_suffix(text, "\n") ? "" : "\n");
}

bool console_flush(GError **error) {
    erase_bar();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    g_set_error(error, PW_ERROR, PW_ERROR_FAILED, "cannot write to standard output: %s",
                g_strerror(errno));
    return false;
}

G_GNUC_PRINTF(1, 0) static void say(const char *format, va_list arguments) {
    g_autofree char *text = g_strchomp(g_strdup_vprintf(format, arguments));
    erase_bar();
    fprintf(stderr, "%s\n", text);
}

void console_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (console.speaks && !console.quiet)
        say(format, arguments);
    va_end(arguments);
}

void console_alert(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (console.speaks)
        say(format, arguments);
    va_end(arguments);
}

void console_notice(void *data G_GNUC_UNUSED, const char *text) {
    if (g_str_has_prefix(text, "warning: "))
        console_alert("%s", text);
    else
        console_note("%s", text);
}

/* ---- Progress ---- */

static double seconds_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void progress_start(const char *unit, double first) {
    console.unit = unit;
    console.first = first;
    console.began = console.shown = seconds_now();
    console.shown_share = 0;
}

static void draw_bar(double share, const char *caption) {
    static const char filled[] = "##############################";
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* A line that wraps cannot be drawn over. */
    int columns = (window.ws_col ? window.ws_col : 80) - 1;
    int width = CLAMP(columns - (int)strlen(caption) - 3, 0, (int)strlen(filled));
    g_autofree char *line =
        g_strdup_printf("[%-*.*s] %s", width, (int)(share * width), filled, caption);
    fprintf(stderr, "\r%.*s\033[K", columns, line);
    console.bar_drawn = true;
}

/* A log gets a line for each tenth, but at most one a second and at least one in ten minutes. */
static bool due(double share, double waited) {
    if (console.terminal)
        return waited >= 0.1;
    return waited >= 600 || (waited >= 1 && (int)(10 * share) > (int)(10 * console.shown_share));
}

void progress_show(double now, double last) {
    if (!console.speaks || console.quiet || now <= console.first || now > last)
        return;
    double clock = seconds_now(), share = (now - console.first) / (last - console.first);
    if (!due(share, clock - console.shown))
        return;
    console.shown = clock;
    console.shown_share = share;
    double rate = (now - console.first) / (clock - console.began);
    long left = (long)MIN((last - now) / rate + 0.5, 1e9);
    g_autofree char *caption = g_strdup_printf(
        "%3d%%  %s %ld of %.12g, %.*f/s, %ld:%02ld:%02ld left", (int)(100 * share), console.unit,
        (long)now, last, rate < 10 ? 2 : 0, rate, left / 3600, left / 60 % 60, left % 60);
    if (console.terminal)
        draw_bar(share, caption);
    else
        console_note("%s", caption);
}
