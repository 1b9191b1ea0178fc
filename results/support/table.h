/* A table that prints for people or for programs. Text in it stays text in every format.
 *
 *     g_autoptr(hr_table) table = hr_table_new("benchmark", "time", NULL);
 *     hr_table_add_text(table, "objects/ring");
 *     hr_table_add_quantity(table, 1250, HR_UNIT_NS);
 *     hr_table_print(table, format);
 */
#ifndef HR_SUPPORT_TABLE_H
#define HR_SUPPORT_TABLE_H

#include "support/json.h"
#include "support/units.h"

typedef enum { HR_FORMAT_TEXT, HR_FORMAT_CSV, HR_FORMAT_JSON, HR_FORMAT_MARKDOWN } hr_format;

/* For a value of --format. Any that is not a table's, and NULL, mean text. */
hr_format hr_format_named(const char *name);

typedef struct hr_table hr_table;

/* Takes the names of the first columns, then NULL. More may be added until the first value. */
hr_table *hr_table_new(const char *first_column, ...) G_GNUC_NULL_TERMINATED;
void hr_table_add_column(hr_table *table, const char *name);
void hr_table_free(hr_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_table, hr_table_free)

/* Values fill the table row by row. NULL and NAN are absent: blank, or null in JSON. */
void hr_table_add_text(hr_table *table, const char *text);
void hr_table_take_text(hr_table *table, char *text);
void hr_table_add_printf(hr_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void hr_table_add_number(hr_table *table, double value);
/* Takes `text`, which is how people read `value`. */
void hr_table_take_number(hr_table *table, char *text, double value);
/* These two are rounded for people ("1.25 µs", "+5.2%"), and plain numbers in CSV and JSON. */
void hr_table_add_quantity(hr_table *table, double value, const char *unit);
void hr_table_add_ratio(hr_table *table, double ratio);
/* A quantity whose detail is its interval. */
void hr_table_add_measurement(hr_table *table, hr_measurement measured, const char *unit);
/* Adds to the detail of the last value. */
void hr_table_add_detail(hr_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

size_t hr_table_row_count(const hr_table *table);
size_t hr_table_column_count(const hr_table *table);

typedef struct {
    char *text;    /* as people read it; NULL when absent */
    char *detail;  /* NULL, or an interval or the like, which only Markdown and reports show */
    double number; /* NAN for text */
} hr_entry;

/* Line 0 is the heading. */
const hr_entry *hr_table_entry(const hr_table *table, size_t line, size_t column);
bool hr_table_holds_numbers(const hr_table *table, size_t column);

/* An array with an object for each row, keyed by column. The caller owns it. */
json_object *hr_table_to_json(const hr_table *table);
void hr_table_render(const hr_table *table, hr_format format, GString *out);
/* Writes to standard output. */
void hr_table_print(const hr_table *table, hr_format format);

/* The sentences that go with a table, each after `opening`. Markdown has them as a list. CSV has no
 * place for prose, so there they go to standard error. */
void hr_append_lines(GString *out, const char *opening, const GPtrArray *lines, hr_format format);

#endif
