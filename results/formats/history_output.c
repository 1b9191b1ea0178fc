#include "formats/verdicts.h"

enum { MOST_REMARKS = 10 };

static const char *status_name(const hr_series *series, double value) {
    return series->metric == hr_metric_status() ? hr_cell_status_name((hr_cell_status)value) : NULL;
}

void hr_table_add_change(hr_table *table, const hr_series *series, const hr_change *change) {
    const double levels[] = {change->before, change->after};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (status_name(series, levels[i])) {
            hr_table_add_text(table, status_name(series, levels[i]));
        } else {
            hr_table_add_quantity(table, levels[i], series->metric->unit);
        }
    }
    hr_table_add_ratio(table, change->ratio);
}

static json_object *level_of(const hr_series *series, double value) {
    return status_name(series, value) ? hr_json_text(status_name(series, value))
                                      : hr_json_number(value);
}

static void add_change_object(json_object *array, const hr_history *history,
                              const hr_series *series, const hr_change *change) {
    json_object *object = hr_json_append_object(array);
    g_autofree char *range = hr_history_change_range(history, series, change);
    hr_json_set_number(object, "index", (double)change->index);
    hr_json_set_number(object, "ratio", change->ratio);
    hr_json_set_text(object, "state", hr_change_state(change));
    hr_json_set_text(object, "kind", hr_change_kind(change));
    hr_json_set_number(object, "last_index", (double)change->last_index);
    json_object_object_add(object, "before", level_of(series, change->before));
    json_object_object_add(object, "after", level_of(series, change->after));
    hr_json_set_text(object, "range", range);
    hr_json_set_text(object, "subject", hr_history_change_subject(history, series, change));
    hr_json_set_text(object, "reason", change->reason);
}

static void render_json(const hr_history *history, GString *out) {
    g_autoptr(json_object) document = json_object_new_object();
    json_object *all = hr_json_add_array(document, "series");
    HR_EACH(const hr_series, series, history->series) {
        g_autofree char *machine = hr_history_machine_text(history, series);
        json_object *object = hr_json_append_object(all);
        hr_json_set_text(object, "benchmark", series->cell->benchmark);
        json_object_object_add(object, "axes", hr_json_from_pairs(&series->cell->axes));
        hr_json_set_text(object, "metric", series->metric->name);
        hr_json_set_text(object, "unit", series->metric->unit);
        hr_json_set_text(object, "machine", machine);
        hr_json_set_number(object, "points", series->values->len);
        hr_json_set_text(object, "remark", series->remark);
        json_object *confirmed = hr_json_add_array(object, "changes");
        json_object *suspected = hr_json_add_array(object, "suspected");
        HR_EACH(const hr_change, change, series->changes) {
            add_change_object(change->confirmed ? confirmed : suspected, history, series, change);
        }
    }
    hr_append_json(out, document);
}

static void add_change_row(hr_table *table, const hr_history *history, const hr_series *series,
                           const hr_change *change, bool for_people) {
    g_autofree char *range =
        (for_people ? hr_history_change_title : hr_history_change_range)(history, series, change);
    hr_table_take_text(table, for_people ? hr_change_state_and_reason(change)
                                         : g_strdup(hr_change_state(change)));
    hr_table_take_text(table, hr_cell_title(series->cell));
    hr_table_add_text(table, series->metric->name);
    hr_table_add_text(table, hr_change_kind(change));
    hr_table_add_number(table, (double)change->index);
    hr_table_add_text(table, range);
    hr_table_add_change(table, series, change);
}

/* Short series are many when a store is new, so they share one line. */
static GPtrArray *list_remarks(const hr_history *history) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    guint too_short = 0;
    guint left_out = 0;
    HR_EACH(const hr_series, series, history->series) {
        if (series->metric == hr_metric_status()) {
            continue;
        }
        if (series->values->len < HR_FEWEST_TO_JUDGE && history->series->len > 1) {
            too_short++;
        } else if (series->remark && lines->len == MOST_REMARKS) {
            left_out++;
        } else if (series->remark) {
            g_autofree char *title = hr_cell_title(series->cell);
            g_ptr_array_add(
                lines, g_strdup_printf("%s, %s: %s", title, series->metric->name, series->remark));
        }
    }
    if (left_out > 0) {
        g_ptr_array_add(lines,
                        g_strdup_printf("%u more series with modes or a cycle; --format json "
                                        "has each one's remark",
                                        left_out));
    }
    if (history->conditions_differ) {
        g_ptr_array_add(
            lines,
            g_strdup(
                "a cell's runs are kept apart where its JVM, variables or outer limits differ; "
                "--format json names them under each series' machine"));
    }
    if (too_short > 0) {
        g_ptr_array_add(lines, g_strdup_printf("%u series too short to judge: it takes %d runs",
                                               too_short, HR_FEWEST_TO_JUDGE));
    }
    return lines;
}

void hr_history_render(const hr_history *history, hr_format format, GString *out) {
    if (format == HR_FORMAT_JSON) {
        render_json(history, out);
        return;
    }
    bool for_people = format != HR_FORMAT_CSV;
    g_autoptr(hr_table) table =
        hr_table_new("state", "benchmark", "metric", "kind", "index", "range", "before", "after",
                     for_people ? "change" : "ratio", NULL);
    bool with_machines = history->machines->len > 1 || history->conditions_differ || !for_people;
    if (with_machines) {
        hr_table_add_column(table, "machine");
    }
    if (!for_people) {
        hr_table_add_column(table, "subject");
        hr_table_add_column(table, "reason");
    }
    HR_EACH(const hr_series, series, history->series) {
        HR_EACH(const hr_change, change, series->changes) {
            add_change_row(table, history, series, change, for_people);
            if (with_machines) {
                hr_table_take_text(table, hr_history_machine_text(history, series));
            }
            if (!for_people) {
                hr_table_add_text(table, hr_history_change_subject(history, series, change));
                hr_table_add_text(table, change->reason);
            }
        }
    }
    size_t changes = hr_table_row_count(table);
    if (changes > 0 || !for_people) {
        hr_table_render(table, format, out);
    }
    if (for_people) {
        size_t open = hr_history_count_open(history);
        g_string_append_printf(out, "%s%zu change%s in %u series; %zu open regression%s\n",
                               changes > 0 ? "\n" : "", changes, changes == 1 ? "" : "s",
                               history->series->len, open, open == 1 ? "" : "s");
    }
    g_autoptr(GPtrArray) remarks = list_remarks(history);
    bool is_list = format == HR_FORMAT_MARKDOWN;
    g_string_append(out, is_list && remarks->len ? "\n" : "");
    hr_append_lines(out, is_list ? "" : "Note: ", remarks, format);
}
