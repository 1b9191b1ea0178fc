#include "support/table.h"

#include "support/error.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct hr_table {
    size_t column_count;
    GArray *entries; /* the heading, then the rows */
};

hr_format hr_format_named(const char *name) {
    static const char *const names[] = {"text", "csv", "json", "markdown", NULL};
    return (hr_format)MAX(hr_name_index(name, names), HR_FORMAT_TEXT);
}

static void clear_entry(void *item) {
    g_free(((hr_entry *)item)->text);
    g_free(((hr_entry *)item)->detail);
}

void hr_table_take_number(hr_table *table, char *text, double value) {
    hr_entry added = {text, NULL, value};
    g_array_append_val(table->entries, added);
}

const hr_entry *hr_table_entry(const hr_table *table, size_t line, size_t column) {
    return &g_array_index(table->entries, hr_entry, line * table->column_count + column);
}

hr_table *hr_table_new(const char *first_column, ...) {
    hr_table *table = g_new0(hr_table, 1);
    table->entries = g_array_new(FALSE, FALSE, sizeof(hr_entry));
    g_array_set_clear_func(table->entries, clear_entry);
    va_list names;
    va_start(names, first_column);
    for (const char *name = first_column; name; name = va_arg(names, const char *)) {
        hr_table_add_column(table, name);
    }
    va_end(names);
    return table;
}

void hr_table_add_column(hr_table *table, const char *name) {
    g_assert(table->entries->len == table->column_count);
    hr_table_add_text(table, name);
    table->column_count++;
}

void hr_table_free(hr_table *table) {
    g_array_unref(table->entries);
    g_free(table);
}

void hr_table_add_text(hr_table *table, const char *text) {
    hr_table_take_number(table, g_strdup(text), NAN);
}

void hr_table_take_text(hr_table *table, char *text) {
    hr_table_take_number(table, text, NAN);
}

void hr_table_add_printf(hr_table *table, const char *format, ...) {
    hr_table_take_number(table, HR_FORMATTED(format), NAN);
}

void hr_table_add_number(hr_table *table, double value) {
    hr_table_take_number(table, isfinite(value) ? hr_format_number(value) : NULL, value);
}

void hr_table_add_quantity(hr_table *table, double value, const char *unit) {
    hr_table_take_number(table, isfinite(value) ? hr_format_quantity(value, unit) : NULL, value);
}

void hr_table_add_ratio(hr_table *table, double ratio) {
    hr_table_take_number(table, isnan(ratio) ? NULL : hr_format_change(ratio), ratio);
}

void hr_table_add_detail(hr_table *table, const char *format, ...) {
    g_autofree char *more = HR_FORMATTED(format);
    hr_entry *last = &g_array_index(table->entries, hr_entry, table->entries->len - 1);
    g_autofree char *earlier = last->detail;
    last->detail = earlier ? g_strconcat(earlier, ", ", more, NULL) : g_steal_pointer(&more);
}

/* The detail is "2.2 – 11 ns" or "900 ns – 1.1 µs", unless the ends read the same. */
void hr_table_add_measurement(hr_table *table, hr_measurement measured, const char *unit) {
    hr_table_add_quantity(table, measured.value, unit);
    if (!isfinite(measured.value) || !isfinite(measured.low) || !isfinite(measured.high)) {
        return;
    }
    g_autofree char *low = hr_format_quantity(measured.low, unit);
    g_autofree char *high = hr_format_quantity(measured.high, unit);
    if (!g_str_equal(low, high)) {
        bool one_unit = g_strcmp0(strchr(low, ' '), strchr(high, ' ')) == 0;
        hr_table_add_detail(table, "%.*s – %s", (int)(one_unit ? strcspn(low, " ") : strlen(low)),
                            low, high);
    }
}

size_t hr_table_column_count(const hr_table *table) {
    return table->column_count;
}

size_t hr_table_row_count(const hr_table *table) {
    g_assert(table->column_count > 0 && table->entries->len % table->column_count == 0);
    return table->entries->len / table->column_count - 1;
}

json_object *hr_table_to_json(const hr_table *table) {
    json_object *rows = json_object_new_array();
    for (size_t line = 1; line <= hr_table_row_count(table); line++) {
        json_object *row = hr_json_append_object(rows);
        for (size_t column = 0; column < table->column_count; column++) {
            const hr_entry *value = hr_table_entry(table, line, column);
            json_object_object_add(row, hr_table_entry(table, 0, column)->text,
                                   isnan(value->number) ? hr_json_text(value->text)
                                                        : hr_json_number(value->number));
        }
    }
    return rows;
}

static void render_csv(const hr_table *table, GString *out) {
    for (size_t line = 0; line <= hr_table_row_count(table); line++) {
        for (size_t column = 0; column < table->column_count; column++) {
            const hr_entry *value = hr_table_entry(table, line, column);
            if (isfinite(value->number)) {
                g_autofree char *digits = hr_format_number(value->number);
                g_string_append(out, digits);
            } else if (isnan(value->number) && value->text) {
                hr_append_csv(out, value->text);
            }
            g_string_append_c(out, column + 1 < table->column_count ? ',' : '\n');
        }
    }
}

bool hr_table_holds_numbers(const hr_table *table, size_t column) {
    for (size_t line = 1; line <= hr_table_row_count(table); line++) {
        if (!isnan(hr_table_entry(table, line, column)->number)) {
            return true;
        }
    }
    return false;
}

static void render_markdown(const hr_table *table, GString *out) {
    for (size_t line = 0; line <= hr_table_row_count(table); line++) {
        for (size_t column = 0; column < table->column_count; column++) {
            const hr_entry *value = hr_table_entry(table, line, column);
            hr_append_markdown(g_string_append(out, "| "), value->text ? value->text : "");
            if (value->detail) {
                hr_append_markdown(g_string_append(out, " ("), value->detail);
                g_string_append_c(out, ')');
            }
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
        if (line == 0) {
            for (size_t column = 0; column < table->column_count; column++) {
                g_string_append(out, hr_table_holds_numbers(table, column) ? "|--:" : "|---");
            }
            g_string_append(out, "|\n");
        }
    }
}

/* Puts what a terminal shows of `value` in `shown`, and returns the columns that it takes. */
static int show(const hr_entry *value, GString *shown) {
    g_string_truncate(shown, 0);
    hr_append_terminal(shown, value->text ? value->text : "");
    int width = 0;
    for (const char *at = shown->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void render_text(const hr_table *table, GString *out) {
    g_autoptr(GString) shown = g_string_new(NULL);
    g_autofree int *widths = g_new0(int, table->column_count);
    g_autofree bool *flush_right = g_new0(bool, table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        flush_right[column] = hr_table_holds_numbers(table, column);
        for (size_t line = 0; line <= hr_table_row_count(table); line++) {
            int width = show(hr_table_entry(table, line, column), shown);
            widths[column] = MAX(widths[column], width);
        }
    }
    for (size_t line = 0; line <= hr_table_row_count(table); line++) {
        int owed = 0; /* spaces are written only before text, so no line ends in them */
        for (size_t column = 0; column < table->column_count; column++) {
            int padding = widths[column] - show(hr_table_entry(table, line, column), shown);
            owed += flush_right[column] ? padding : 0;
            if (shown->len > 0) {
                g_string_append_printf(out, "%*s%s", owed, "", shown->str);
                owed = 0;
            }
            owed += 2 + (flush_right[column] ? 0 : padding);
        }
        g_string_append_c(out, '\n');
    }
}

static void render_json(const hr_table *table, GString *out) {
    g_autoptr(json_object) rows = hr_table_to_json(table);
    hr_append_json(out, rows);
}

void hr_table_render(const hr_table *table, hr_format format, GString *out) {
    static void (*const renderers[])(const hr_table *, GString *) = {
        [HR_FORMAT_TEXT] = render_text,
        [HR_FORMAT_CSV] = render_csv,
        [HR_FORMAT_JSON] = render_json,
        [HR_FORMAT_MARKDOWN] = render_markdown,
    };
    renderers[format](table, out);
}

void hr_table_print(const hr_table *table, hr_format format) {
    g_autoptr(GString) out = g_string_new(NULL);
    hr_table_render(table, format, out);
    fputs(out->str, stdout);
}

void hr_append_lines(GString *out, const char *opening, const GPtrArray *lines, hr_format format) {
    bool is_list = format == HR_FORMAT_MARKDOWN;
    HR_EACH(const char, line, lines) {
        if (format == HR_FORMAT_CSV) {
            hr_note("%s", line);
            continue;
        }
        g_string_append_printf(out, "%s%s", is_list ? "- " : "", opening);
        (is_list ? hr_append_markdown : hr_append_terminal)(out, line);
        g_string_append_c(out, '\n');
    }
}
