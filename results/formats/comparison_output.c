#include "formats/verdicts.h"

#include "support/text.h"
#include "support/units.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

/* A pull request's comment holds 64 KiB. */
enum { MOST_FOLDED_IN_MARKDOWN = 200 };

/* ---- For programs ---- */

static hr_table *full_table(const hr_comparison *comparison) {
    hr_table *table = hr_table_new("benchmark", "axes", "metric", "verdict", "ratio", "ci_low",
                                   "ci_high", "baseline", "candidate", "unit", "better",
                                   "threshold", "budget", "samples", "note", NULL);
    HR_EACH(const hr_judgement, row, comparison->judgements) {
        hr_table_add_text(table, row->benchmark);
        hr_table_take_text(table, hr_pairs_text(&row->axes));
        hr_table_add_text(table, row->metric->name);
        hr_table_add_text(table, hr_verdict_name(row->verdict));
        const double numbers[] = {row->ratio, row->ci_low, row->ci_high, row->baseline,
                                  row->candidate};
        for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++) {
            hr_table_add_number(table, numbers[n]);
        }
        hr_table_add_text(table, row->metric->unit);
        hr_table_add_text(table, hr_better_name(row->metric->better));
        hr_table_add_number(table, row->threshold);
        hr_table_add_number(table, row->budget);
        hr_table_add_number(table, (double)row->samples);
        hr_table_add_text(table, row->note);
    }
    return table;
}

static void render_csv(const hr_comparison *comparison, GString *out) {
    g_autoptr(hr_table) table = full_table(comparison);
    hr_table_render(table, HR_FORMAT_CSV, out);
}

static void add_texts(json_object *document, const char *key, const GPtrArray *texts) {
    json_object *array = hr_json_add_array(document, key);
    for (guint i = 0; i < texts->len; i++) {
        json_object_array_add(array, hr_json_text(texts->pdata[i]));
    }
}

static void add_causes(json_object *cell, const GArray *causes) {
    g_autoptr(hr_table) table =
        hr_table_new("function", "metric", "baseline", "candidate", "file", "line", NULL);
    HR_EACH(const hr_cause, cause, causes) {
        hr_table_add_text(table, cause->place.function);
        hr_table_add_text(table, cause->metric->name);
        hr_table_add_number(table, cause->baseline);
        hr_table_add_number(table, cause->candidate);
        hr_table_add_text(table, cause->place.file);
        hr_table_add_number(table, cause->place.line > 0 ? (double)cause->place.line : NAN);
    }
    json_object_object_add(cell, "causes", hr_table_to_json(table));
}

static void render_json(const hr_comparison *comparison, GString *out) {
    g_autoptr(hr_table) table = full_table(comparison);
    json_object *cells = hr_table_to_json(table);
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        json_object *cell = json_object_array_get_idx(cells, i);
        json_object_object_add(cell, "axes", hr_json_from_pairs(&judgement->axes));
        add_causes(cell, judgement->causes);
    }
    g_autoptr(json_object) document = json_object_new_object();
    hr_json_set_text(document, "verdict", hr_verdict_name(comparison->verdict));
    json_object_object_add(document, "decided",
                           json_object_new_boolean(!hr_comparison_is_undecided(comparison)));
    hr_json_set_text(document, "baseline", comparison->baseline);
    hr_json_set_text(document, "candidate", comparison->candidate);
    json_object_object_add(document, "cells", cells);
    add_texts(document, "added", comparison->added);
    add_texts(document, "removed", comparison->removed);
    add_texts(document, "notes", comparison->notes);
    hr_append_json(out, document);
}

/* ---- For people ---- */

static void append_remarks(GString *out, const hr_comparison *comparison, const GArray *rows,
                           hr_format format) {
    g_autoptr(GPtrArray) lines = hr_verdict_folds(rows);
    g_ptr_array_add(lines, g_strdup_printf("The baseline is %s, and the candidate is %s.",
                                           comparison->baseline, comparison->candidate));
    hr_append_lines(out, "", lines, format);
    hr_append_lines(out, "Added: ", comparison->added, format);
    hr_append_lines(out, "Removed: ", comparison->removed, format);
    hr_append_lines(out, "", comparison->notes, format);
}

/* Causes are indented, which in Markdown makes them code. Anywhere else, GitHub finds an emoji in
 * std::thread::join. */
static void append_changes(GString *out, const GArray *rows, hr_format format) {
    g_autoptr(hr_table) table = hr_verdict_table(rows, HR_VERDICT_REGRESSED, HR_VERDICT_IMPROVED);
    if (hr_table_row_count(table) > 0) {
        hr_table_render(table, format, out);
        g_string_append_c(out, '\n');
    }
    bool is_markdown = format == HR_FORMAT_MARKDOWN;
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(hr_table) causes = hr_cause_table(rows, i);
        if (!causes) {
            continue;
        }
        g_string_append(out, "Why ");
        (is_markdown ? hr_append_markdown
                     : hr_append_terminal)(out, g_array_index(rows, hr_verdict_row, i).title);
        g_string_append(out, is_markdown ? " regressed:\n\n" : " regressed:\n");
        g_autoptr(GString) text = g_string_new(NULL);
        hr_table_render(causes, HR_FORMAT_TEXT, text);
        g_string_replace(g_string_truncate(text, text->len - 1), "\n", "\n    ", 0);
        g_string_append_printf(out, "    %s\n\n", text->str);
    }
}

static void render_text(const hr_comparison *comparison, GString *out) {
    g_autoptr(GArray) rows = hr_comparison_rows(comparison);
    g_autofree char *headline = hr_comparison_headline(comparison);
    append_changes(out, rows, HR_FORMAT_TEXT);
    append_remarks(out, comparison, rows, HR_FORMAT_TEXT);
    g_string_append_printf(out, "%s\n", headline);
}

static void render_markdown(const hr_comparison *comparison, GString *out) {
    g_autoptr(GArray) rows = hr_comparison_rows(comparison);
    g_autofree char *headline = hr_comparison_headline(comparison);
    g_string_append_printf(out, "### heaprig %s\n\n", headline);
    append_changes(out, rows, HR_FORMAT_MARKDOWN);
    append_remarks(out, comparison, rows, HR_FORMAT_MARKDOWN);
    for (int verdict = HR_VERDICT_MOVED; verdict >= HR_VERDICT_UNCHANGED; verdict--) {
        g_autoptr(hr_table) fold = hr_verdict_table(rows, (hr_verdict)verdict, (hr_verdict)verdict);
        size_t count = hr_table_row_count(fold);
        if (count > 0 && count <= MOST_FOLDED_IN_MARKDOWN) {
            g_string_append_printf(out, "\n<details><summary>%zu %s</summary>\n\n", count,
                                   hr_verdict_name((hr_verdict)verdict));
            hr_table_render(fold, HR_FORMAT_MARKDOWN, out);
            g_string_append(out, "\n</details>\n");
        }
    }
}

void hr_comparison_tell(const hr_comparison *comparison) {
    HR_EACH(const hr_judgement, each, comparison->judgements) {
        if (each->note && each->verdict > HR_VERDICT_MOVED) {
            g_autofree char *title = hr_judgement_title(each);
            g_autofree char *budget = NULL;
            g_autofree char *figure = NULL;
            hr_format_pair(each->budget, each->candidate, each->metric->unit, &budget, &figure);
            g_autofree char *lead = figure ? g_strdup_printf(" is %s,", figure) : g_strdup(":");
            hr_note("%s: %s%s %s", title, each->metric->name, lead, each->note);
        }
    }
}

/* ---- JUnit ---- */

typedef enum { PASSED, SKIPPED, ERROR, FAILURE } outcome;

static const char *const outcome_elements[] = {NULL, "skipped", "error", "failure"};

static outcome outcome_of(const hr_judgement *judgement) {
    if (judgement->verdict == HR_VERDICT_UNDECIDED) {
        return judgement->is_required ? ERROR : SKIPPED;
    }
    return judgement->verdict == HR_VERDICT_REGRESSED ? FAILURE : PASSED;
}

static void append_attribute(GString *out, const char *name, const char *value) {
    g_string_append_printf(out, " %s=\"", name);
    hr_append_xml(out, value);
    g_string_append_c(out, '"');
}

static void append_cause(GString *out, const hr_cause *cause) {
    g_autofree char *before = NULL;
    g_autofree char *after = NULL;
    hr_format_pair(cause->baseline, cause->candidate, cause->metric->unit, &before, &after);
    g_autofree char *where = hr_place_text(&cause->place);
    g_autofree char *line =
        g_strdup_printf("%s %s → %s in %s%s%s", cause->metric->name, before, after,
                        cause->place.function, where ? " at " : "", where ?: "");
    hr_append_xml(out, line);
    g_string_append_c(out, '\n');
}

static void append_case(GString *out, const char *group, const char *name, outcome result,
                        const char *message, const GArray *causes) {
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", group);
    append_attribute(out, "name", name);
    if (result == PASSED) {
        g_string_append(out, "/>\n");
        return;
    }
    g_string_append_printf(out, "><%s", outcome_elements[result]);
    append_attribute(out, "message", message);
    g_string_append_c(out, '>');
    for (guint i = 0; causes && i < causes->len; i++) {
        append_cause(out, &g_array_index(causes, hr_cause, i));
    }
    g_string_append_printf(out, "</%s></testcase>\n", outcome_elements[result]);
}

static void render_junit(const hr_comparison *comparison, GString *out) {
    g_autoptr(GArray) rows = hr_comparison_rows(comparison);
    g_autoptr(GString) cases = g_string_new(NULL);
    guint counts[FAILURE + 1] = {0};
    HR_EACH(const hr_verdict_row, row, rows) {
        g_autofree char *message = hr_verdict_row_text(row);
        g_autofree char *name =
            g_strconcat(row->lead->metric->name, isnan(row->lead->budget) ? "" : " budget", NULL);
        append_case(cases, row->title, name, outcome_of(row->lead), message,
                    hr_verdict_row_causes(row));
        counts[outcome_of(row->lead)]++;
    }
    /* The whole is a case of its own if it is undecided for no one judgement's sake. */
    if (comparison->verdict == HR_VERDICT_UNDECIDED && counts[ERROR] == 0) {
        g_autofree char *headline = hr_comparison_headline(comparison);
        append_case(cases, "heaprig", "verdict", ERROR, headline, NULL);
        counts[ERROR]++;
    }
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"heaprig\" tests=\"%u\" failures=\"%u\" "
                           "errors=\"%u\" skipped=\"%u\">\n%s    <system-out>",
                           counts[PASSED] + counts[SKIPPED] + counts[ERROR] + counts[FAILURE],
                           counts[FAILURE], counts[ERROR], counts[SKIPPED], cases->str);
    g_autoptr(GString) remarks = g_string_new(NULL);
    append_remarks(remarks, comparison, rows, HR_FORMAT_TEXT);
    g_autofree char *escaped = g_markup_escape_text(remarks->str, -1);
    g_string_append_printf(out, "%s</system-out>\n  </testsuite>\n</testsuites>\n", escaped);
}

/* ---- Delivery ---- */

static const struct {
    const char *name;
    const char *extension;
    void (*render)(const hr_comparison *, GString *);
} formats[] = {
    {"text", ".txt", render_text},   {"json", ".json", render_json},
    {"csv", ".csv", render_csv},     {"markdown", ".md", render_markdown},
    {"junit", ".xml", render_junit},
};

void hr_comparison_render(const hr_comparison *comparison, const char *format, GString *out) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(format, formats[i].name)) {
            formats[i].render(comparison, out);
        }
    }
}

static const char *format_of(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_has_suffix(path, formats[i].extension)) {
            return formats[i].name;
        }
    }
    return NULL;
}

bool hr_comparison_check_paths(char *const *paths, GError **error) {
    for (; paths && *paths; paths++) {
        g_autofree char *folder = g_path_get_dirname(*paths);
        if (!format_of(*paths)) {
            return hr_bad_input(error, "--save %s: end the name in .md, .xml, .json, .csv or .txt",
                                *paths);
        }
        if (g_mkdir_with_parents(folder, 0777) != 0) {
            return hr_bad_input(error, "--save %s: %s", *paths, g_strerror(errno));
        }
    }
    return true;
}

hr_exit_status hr_comparison_deliver(const hr_comparison *comparison, const char *format,
                                     char *const *paths) {
    hr_exit_status status = hr_comparison_exit_status(comparison);
    g_autoptr(GString) out = g_string_new(NULL);
    hr_comparison_render(comparison, format, out);
    fputs(out->str, stdout);
    for (guint i = 0; g_str_equal(format, "csv") && i < comparison->notes->len; i++) {
        hr_note("%s", (const char *)comparison->notes->pdata[i]);
    }
    for (; paths && *paths; paths++) {
        g_autoptr(GError) error = NULL;
        hr_comparison_render(comparison, format_of(*paths), g_string_truncate(out, 0));
        if (!g_file_set_contents(*paths, out->str, (gssize)out->len, &error)) {
            hr_note("%s", error->message);
            status = status == HR_EXIT_REGRESSION ? status : HR_EXIT_CANNOT_MEASURE;
        }
    }
    return status;
}
