#include "report/ratios.h"

#include "charts/rows.h"
#include "report/sections.h"

enum { MOST_ROWS = 40 };
static const double least_shown_above_one = 1.005;

static bool has_time(const hr_cell *cell) {
    const hr_figure *time = hr_figure_of(cell, HR_METRIC(time));
    return time && time->median > 0;
}

static hr_ranking rank_by_time(const GPtrArray *cells) {
    g_autoptr(GPtrArray) timed = HR_FILTER(hr_cell, cell, cells, has_time(cell));
    return hr_rank(timed, HR_METRIC(time));
}

const hr_cell *hr_fastest_cell(const GPtrArray *cells) {
    g_auto(hr_ranking) ranking = rank_by_time(cells);
    return ranking.cells->len ? ranking.cells->pdata[0] : NULL;
}

hr_measurement hr_time_ratio(const hr_cell *cell, const hr_cell *fastest) {
    if (!has_time(cell) || !has_time(fastest)) {
        return HR_BARE_VALUE(NAN);
    }
    return cell == fastest ? HR_BARE_VALUE(1)
                           : hr_figure_ratio(hr_figure_of(cell, HR_METRIC(time)),
                                             hr_figure_of(fastest, HR_METRIC(time)));
}

/* The hr_group of the commands, as though they were one benchmark. */
static GPtrArray *group_commands(const hr_summary *summary) {
    g_autoptr(GPtrArray) cells = HR_FILTER(
        hr_cell, cell, summary->cells,
        cell->description && g_strcmp0(cell->description->operation, HR_RUN_OF_A_COMMAND) == 0);
    if (!cells->len) {
        return g_ptr_array_new();
    }
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)hr_grid_axis_free);
    for (unsigned i = 0; i < summary->axes->len; i++) {
        g_autoptr(hr_grid_axis) axis = hr_grid_axis_new(cells, summary->axes->pdata[i]);
        if (axis->values->len > 1) {
            g_ptr_array_add(axes, g_steal_pointer(&axis));
        }
    }
    return hr_grid_groups(&(hr_grid){.cells = cells, .axes = axes}, NULL, NULL);
}

static char *quoted_if_spaced(const char *command) {
    return g_strdup_printf(strchr(command, ' ') ? "`%s`" : "%s", command);
}

/* What tells it from `other`: its command, and the values that the two do not share. */
static char *name_beside(const hr_cell *cell, const hr_cell *other) {
    g_autofree char *command = quoted_if_spaced(cell->benchmark);
    GString *name = g_string_new(g_str_equal(cell->benchmark, other->benchmark) ? "" : command);
    HR_EACH(const hr_pair, axis, &cell->axes) {
        if (g_strcmp0(axis->value, hr_pairs_get(&other->axes, axis->name)) != 0) {
            bool needs_name = name->len || !g_str_equal(axis->name, HR_STRATEGY_AXIS);
            g_string_append_printf(name, "%s%s%s%s", name->len ? " " : "",
                                   needs_name ? axis->name : "", needs_name ? "=" : "",
                                   axis->value);
        }
    }
    return g_string_free(name, FALSE);
}

static char *sentence_of(const hr_cell *cell, const hr_cell *fastest, const char *context) {
    hr_measurement ratio = hr_time_ratio(cell, fastest);
    g_autofree char *slower = name_beside(cell, fastest);
    g_autofree char *faster = name_beside(fastest, cell);
    g_autofree char *factor = hr_format_quantity(ratio.value, HR_UNIT_RATIO);
    g_autofree char *claim = g_strdup_printf("%s%s%s takes %s as long as %s", context,
                                             *context ? ": " : "", slower, factor, faster);
    if (!isfinite(ratio.low) || !isfinite(ratio.high)) {
        return g_strconcat(claim, ", with no interval to tell that from noise.", NULL);
    }
    g_autofree char *low = hr_format_quantity(ratio.low, HR_UNIT_RATIO);
    g_autofree char *high = hr_format_quantity(ratio.high, HR_UNIT_RATIO);
    return g_strdup_printf("%s (95%%: %s to %s)%s.", claim, low, high,
                           ratio.low < least_shown_above_one ? ", which may be noise" : "");
}

static void add_sentences(GPtrArray *sentences, const GPtrArray *cells, const char *context) {
    g_auto(hr_ranking) ranking = rank_by_time(cells);
    for (unsigned i = 1; i < ranking.cells->len; i++) {
        g_ptr_array_add(sentences,
                        sentence_of(ranking.cells->pdata[i], ranking.cells->pdata[0], context));
    }
}

GPtrArray *hr_ratio_sentences(const hr_summary *summary, bool with_settings) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) groups = group_commands(summary);
    HR_EACH(const hr_group, group, groups) {
        g_autofree char *setting = hr_pairs_text(&group->setting);
        add_sentences(sentences, group->cells, setting);
    }
    if (!with_settings) {
        return sentences;
    }
    g_autoptr(GPtrArray) grids = hr_grids_new(summary->cells, summary->axes);
    HR_EACH(const hr_grid, command, grids) {
        g_autofree char *name = quoted_if_spaced(command->name);
        add_sentences(sentences, command->cells, grids->len > 1 ? name : "");
    }
    return sentences;
}

static void add_rows(GArray *rows, hr_table *table, const hr_group *group) {
    g_auto(hr_ranking) ranking = rank_by_time(group->cells);
    g_autofree char *setting = hr_setting_text(&group->setting);
    for (unsigned i = 0; ranking.cells->len > 1 && i < ranking.cells->len; i++) {
        const hr_cell *cell = ranking.cells->pdata[i];
        hr_measurement ratio = hr_time_ratio(cell, ranking.cells->pdata[0]);
        if (rows->len < MOST_ROWS) {
            hr_rows_add(rows,
                        (hr_row){setting, cell->benchmark, ratio, NULL, hr_cell_style(cell, NULL)});
        }
        hr_table_take_text(table, hr_cell_title(cell));
        hr_table_add_measurement(table, hr_measured(cell, HR_METRIC(time)), HR_UNIT_NS);
        hr_table_add_measurement(table, ratio, HR_UNIT_RATIO);
    }
}

void hr_report_add_ratios(const hr_report *report) {
    g_autoptr(GPtrArray) sentences = hr_ratio_sentences(report->summary, false);
    if (!sentences->len) {
        return;
    }
    hr_document *document = report->document;
    hr_document_add(document, HR_BLOCK_SECTION, "Commands compared");
    for (unsigned i = 0; sentences->len <= HR_MOST_RATIO_SENTENCES && i < sentences->len; i++) {
        hr_document_add(document, HR_BLOCK_ITEM, "%s", (char *)sentences->pdata[i]);
    }
    g_autoptr(GPtrArray) groups = group_commands(report->summary);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    hr_table *table = hr_table_new("command", "time", "ratio", NULL);
    for (unsigned i = 0; i < groups->len; i++) {
        add_rows(rows, table, groups->pdata[i]);
    }
    bool is_whole = rows->len == hr_table_row_count(table);
    hr_chart *chart = hr_chart_new("Time, over the fastest command's",
                                   is_whole ? "" : "The table has the other rows");
    hr_ruler ruler = {"Further right is slower", HR_UNIT_RATIO, .kind = HR_RULER_LOGARITHMIC};
    hr_chart_draw_rows(chart, ruler, (const hr_row *)rows->data, rows->len);
    hr_document_add_chart(document, chart, "Each ratio with its 95% interval.");
    hr_document_add_table(document, table,
                          "Commands are compared only where the axes that they share agree.");
}
