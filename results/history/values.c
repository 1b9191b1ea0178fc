#include "history/history.h"
#include "support/file.h"

#include <math.h>
#include <string.h>

enum { LARGEST_FILE_BYTES = 16 << 20, MOST_VALUES = 200000 };

/* #N/A or #DIV/0! stands for a value; taken for a comment, it would shift every later index. */
static bool is_spreadsheet_error(const char *text) {
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        if (g_str_has_prefix(text, errors[i])) {
            return true;
        }
    }
    return false;
}

/* Drops a comment, space, and the quotes and trailing separators that a spreadsheet may add. */
static char *bare_text(char *line) {
    if (!is_spreadsheet_error(line)) {
        line[strcspn(line, "#")] = '\0';
    }
    for (char *end = line + strlen(line); end > line && strchr(",; \t", end[-1]);) {
        *--end = '\0';
    }
    g_strstrip(line);
    size_t length = strlen(line);
    if (length >= 2 && line[0] == '"' && line[length - 1] == '"') {
        line[length - 1] = '\0';
        return g_strstrip(line + 1);
    }
    return line;
}

/* A heading such as "value" may stand above the first number. */
static bool is_heading(const char *text) {
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return g_unichar_isalpha(g_utf8_get_char(text)) && *end != '\0' && !strpbrk(text, ",;\t");
}

static bool read_value(const char *text, GArray *values, GError **error) {
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    if (*end != '\0' || !(fabs(value) < 1e100)) {
        return hr_bad_input(error, "\"%.40s\" is not a number; %s", text,
                            strpbrk(text, ",;\t")
                                ? "write one column, with a decimal point and no separators "
                                  "(of a table: cut -d, -f2 FILE | heaprig history --values -)"
                                : "write one number a line, with no unit");
    }
    g_array_append_val(values, value);
    return values->len <= MOST_VALUES ||
           hr_bad_input(error, "more than %d values; keep the newest", MOST_VALUES);
}

static bool read_lines(const char *path, GString *text, GArray *values, GError **error) {
    bool headed = false;
    size_t number = 1;
    for (char *line = text->str, *next; *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        const char *bare = bare_text(line);
        if (!headed && values->len == 0 && is_heading(bare)) {
            headed = true;
        } else if (*bare && !read_value(bare, values, error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return false;
        }
    }
    return values->len > 0 || hr_bad_input(error, "%s: no numbers in it; write one a line", path);
}

hr_history *hr_history_read_values(const char *path, hr_bench_better better, double threshold,
                                   GError **error) {
    g_autoptr(hr_history) history = hr_history_new();
    g_autofree char *name = g_path_get_basename(path);
    hr_cell *cell = hr_cell_new(name);
    g_ptr_array_add(history->cells, cell);
    hr_series *series = hr_history_add_series(history, cell, hr_metric_define("value", "", better));
    series->threshold = threshold;

    g_autoptr(GString) text = hr_read_text(path, LARGEST_FILE_BYTES, error);
    if (!text || !read_lines(path, text, series->values, error)) {
        return NULL;
    }
    hr_series_find_changes(series);
    return g_steal_pointer(&history);
}
