#include "formats/verdicts.h"

#include "support/text.h"
#include "support/units.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

/* People are spared longer lists of unchanged rows; a pull request's comment holds 64 KiB. */
enum { MOST_UNCHANGED_IN_TEXT = 60, MOST_UNCHANGED_IN_MARKDOWN = 200 };

/* ---- For programs ---- */

static hr_table *full_table(const hr_comparison *comparison) {
    hr_table *table = hr_table_new("benchmark", "axes", "metric", "verdict", "ratio", "ci_low",
                                   "ci_high", "baseline", "candidate", "unit", "better",
                                   "threshold", "budget", "samples", "note", NULL);
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *row = comparison->judgements->pdata[i];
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

static void render_json(const hr_comparison *comparison, GString *out) {
    g_autoptr(hr_table) table = full_table(comparison);
    json_object *cells = hr_table_to_json(table);
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        json_object_object_add(json_object_array_get_idx(cells, i), "axes",
                               hr_json_from_pairs(&judgement->axes));
    }
    g_autoptr(json_object) document = json_object_new_object();
    hr_json_set_text(document, "verdict", hr_verdict_name(comparison->verdict));
    hr_json_set_text(document, "baseline", comparison->baseline);
    hr_json_set_text(document, "candidate", comparison->candidate);
    json_object_object_add(document, "cells", cells);
    add_texts(document, "added", comparison->added);
    add_texts(document, "removed", comparison->removed);
    add_texts(document, "notes", comparison->notes);
    hr_append_json(out, document);
}

/* ---- For people ---- */

static char *interval_text(const hr_judgement *judgement) {
    if (isnan(judgement->ci_low)) {
        return NULL;
    }
    g_autofree char *low = hr_format_change(judgement->ci_low);
    g_autofree char *high = hr_format_change(judgement->ci_high);
    return g_strconcat(low, " to ", high, NULL);
}

static void add_rows(hr_table *table, const hr_comparison *comparison, hr_verdict verdict) {
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *row = comparison->judgements->pdata[i];
        if (row->verdict != verdict) {
            continue;
        }
        g_autofree char *interval = interval_text(row);
        hr_table_add_text(table, hr_verdict_name(verdict));
        hr_table_take_text(table, hr_judgement_title(row));
        hr_table_add_text(table, row->metric->name);
        hr_table_add_quantity(table, row->baseline, row->metric->unit);
        hr_table_add_quantity(table, row->candidate, row->metric->unit);
        hr_table_add_ratio(table, row->ratio);
        hr_table_add_text(table, interval);
        hr_table_add_quantity(table, round(row->threshold * 1000) / 1000, HR_UNIT_FRACTION);
        hr_table_add_number(table, row->samples > 0 ? (double)row->samples : NAN);
        hr_table_add_text(table, row->note);
    }
}

hr_table *hr_verdict_table(const hr_comparison *comparison, hr_verdict worst, hr_verdict mildest) {
    hr_table *table = hr_table_new("verdict", "benchmark", "metric", "baseline", "candidate",
                                   "change", "95% interval", "threshold", "samples", "note", NULL);
    for (int verdict = (int)worst; verdict >= (int)mildest; verdict--) {
        add_rows(table, comparison, (hr_verdict)verdict);
    }
    return table;
}

typedef void text_appender(GString *out, const char *text);

static void append_remarks(GString *out, const hr_comparison *comparison, const char *bullet,
                           text_appender *append) {
    const GPtrArray *lists[] = {comparison->added, comparison->removed, comparison->notes};
    static const char *const openings[] = {"Added: ", "Removed: ", ""};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            g_string_append_printf(out, "%s%s", bullet, openings[list]);
            append(out, lists[list]->pdata[i]);
            g_string_append_c(out, '\n');
        }
    }
}

static void render_text(const hr_comparison *comparison, GString *out) {
    size_t unchanged = hr_comparison_count(comparison).of[HR_VERDICT_UNCHANGED];
    g_autoptr(hr_table) table = hr_verdict_table(
        comparison, HR_VERDICT_REGRESSED,
        unchanged <= MOST_UNCHANGED_IN_TEXT ? HR_VERDICT_UNCHANGED : HR_VERDICT_IMPROVED);
    if (hr_table_row_count(table) > 0) {
        hr_table_render(table, HR_FORMAT_TEXT, out);
        g_string_append_c(out, '\n');
    }
    append_remarks(out, comparison, "", hr_append_terminal);
    if (unchanged > MOST_UNCHANGED_IN_TEXT) {
        g_string_append(out, "The unchanged rows are in --format csv.\n");
    }
    g_autofree char *headline = hr_comparison_headline(comparison);
    g_string_append_printf(out, "%s\n", headline);
}

static void render_markdown(const hr_comparison *comparison, GString *out) {
    g_autofree char *headline = hr_comparison_headline(comparison);
    g_autofree char *sides = g_strdup_printf("Baseline: %s. Candidate: %s.", comparison->baseline,
                                             comparison->candidate);
    g_string_append_printf(out, "### heaprig %s\n\n", headline);
    hr_append_markdown(out, sides);
    g_string_append(out, "\n\n");
    g_autoptr(hr_table) changes =
        hr_verdict_table(comparison, HR_VERDICT_REGRESSED, HR_VERDICT_IMPROVED);
    if (hr_table_row_count(changes) > 0) {
        hr_table_render(changes, HR_FORMAT_MARKDOWN, out);
        g_string_append_c(out, '\n');
    }
    append_remarks(out, comparison, "- ", hr_append_markdown);

    g_autoptr(hr_table) unchanged =
        hr_verdict_table(comparison, HR_VERDICT_UNCHANGED, HR_VERDICT_UNCHANGED);
    size_t count = hr_table_row_count(unchanged);
    if (count > 0 && count <= MOST_UNCHANGED_IN_MARKDOWN) {
        g_string_append_printf(out, "\n<details><summary>%zu unchanged</summary>\n\n", count);
        hr_table_render(unchanged, HR_FORMAT_MARKDOWN, out);
        g_string_append(out, "\n</details>\n");
    }
}

void hr_comparison_tell(const hr_comparison *comparison) {
    for (unsigned i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *each = comparison->judgements->pdata[i];
        if (each->note && each->verdict != HR_VERDICT_UNCHANGED) {
            g_autofree char *title = hr_judgement_title(each);
            g_autofree char *figure = hr_format_quantity(each->candidate, each->metric->unit);
            g_autofree char *lead =
                isnan(each->candidate) ? g_strdup(":") : g_strdup_printf(" is %s,", figure);
            hr_note("%s: %s%s %s", title, each->metric->name, lead, each->note);
        }
    }
}

/* ---- JUnit ---- */

static void append_attribute(GString *out, const char *name, const char *value) {
    g_string_append_printf(out, " %s=\"", name);
    hr_append_xml(out, value);
    g_string_append_c(out, '"');
}

/* `outcome` is the element that says why it did not pass, or NULL. */
static void append_case(GString *out, const char *group, const char *name, const char *outcome,
                        const char *message) {
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", group);
    append_attribute(out, "name", name);
    g_string_append(out, outcome ? ">" : "/>\n");
    if (outcome) {
        g_string_append_printf(out, "<%s", outcome);
        append_attribute(out, "message", message);
        g_string_append(out, "/></testcase>\n");
    }
}

static char *judgement_message(const hr_judgement *judgement) {
    GString *message = g_string_new(hr_verdict_name(judgement->verdict));
    g_autofree char *change = hr_format_change(judgement->ratio);
    g_autofree char *interval = interval_text(judgement);
    if (!isnan(judgement->ratio)) {
        g_string_append_printf(message, " %s", change);
    }
    if (interval) {
        g_string_append_printf(message, " (%s)", interval);
    }
    if (judgement->note) {
        g_string_append_printf(message, ": %s", judgement->note);
    }
    return g_string_free(message, FALSE);
}

static const char *outcome_of(const hr_judgement *judgement) {
    if (judgement->verdict == HR_VERDICT_UNDECIDED) {
        return judgement->is_required ? "error" : "skipped";
    }
    return judgement->verdict == HR_VERDICT_REGRESSED ? "failure" : NULL;
}

static void render_junit(const hr_comparison *comparison, GString *out) {
    hr_verdict_counts counts = hr_comparison_count(comparison);
    guint required = 0;
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        required += judgement->verdict == HR_VERDICT_UNDECIDED && judgement->is_required;
    }
    /* The whole is a case of its own if it is undecided for no one judgement's sake. */
    guint errors = comparison->verdict == HR_VERDICT_UNDECIDED && !required;
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"heaprig\" tests=\"%u\" failures=\"%zu\" "
                           "errors=\"%u\" skipped=\"%zu\">\n",
                           comparison->judgements->len + errors, counts.of[HR_VERDICT_REGRESSED],
                           errors + required, counts.of[HR_VERDICT_UNDECIDED] - required);
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        g_autofree char *title = hr_judgement_title(judgement);
        g_autofree char *message = judgement_message(judgement);
        g_autofree char *name =
            g_strconcat(judgement->metric->name, isnan(judgement->budget) ? "" : " budget", NULL);
        append_case(out, title, name, outcome_of(judgement), message);
    }
    if (errors) {
        g_autofree char *headline = hr_comparison_headline(comparison);
        append_case(out, "heaprig", "verdict", "error", headline);
    }
    g_string_append(out, "    <system-out>");
    append_remarks(out, comparison, "", hr_append_xml);
    g_string_append(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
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
