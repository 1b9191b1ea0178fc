#include "schedule/progress.h"

#include "plan/estimate.h"
#include "support/error.h"
#include "support/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80, QUIET_US = 30 * G_USEC_PER_SEC };

hr_progress hr_progress_start(void) {
    return (hr_progress){isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                         g_get_monotonic_time(), 0};
}

/* A line that wrapped could not be erased. */
static void fit_to_terminal(GString *line) {
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int room = (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1;
    const char *end = line->str;
    for (; *end; end = g_utf8_next_char(end)) {
        room -= g_unichar_iswide(g_utf8_get_char(end)) ? 2 : 1;
        if (room < 0) {
            break;
        }
    }
    g_string_truncate(line, (size_t)(end - line->str));
}

static void append_bar(GString *line, double share) {
    g_string_append_c(line, '[');
    for (int i = 0; i < BAR_WIDTH; i++) {
        g_string_append_c(line, i + 0.5 < share * BAR_WIDTH ? '#' : '-');
    }
    g_string_append(line, "] ");
}

void hr_progress_show(hr_progress *progress, const char *stage, bool is_new_stage,
                      const char *detail, double left_ns) {
    int64_t now_us = g_get_monotonic_time();
    if (!progress->on_terminal && !is_new_stage && now_us - progress->shown_us < QUIET_US) {
        return;
    }
    progress->shown_us = now_us;
    double spent_ns = (double)(now_us - progress->started_us) * 1000;
    double share = left_ns > 0 ? spent_ns / (spent_ns + left_ns) : 0;
    g_autofree char *left = hr_format_wait(left_ns);
    g_autofree char *outlook =
        left_ns > 0 ? g_strdup_printf(", %.0f%%, about %s left", share * 100, left) : g_strdup("");
    if (!progress->on_terminal) {
        hr_note("%s%s", stage, outlook);
        return;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    append_bar(line, share);
    g_string_append_printf(line, "%s%s  ", stage, outlook);
    hr_append_terminal(line, detail);
    fit_to_terminal(line);
    fprintf(stderr, ERASE_LINE "%s", line->str);
}

void hr_progress_note(const hr_progress *progress, const char *title, const char *news) {
    hr_progress_clear(progress);
    hr_note("%s: %s", title, news);
}

void hr_progress_clear(const hr_progress *progress) {
    if (progress->on_terminal) {
        fputs(ERASE_LINE, stderr);
    }
}
