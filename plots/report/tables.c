#include "report/sections.h"

#include "support/units.h"

static hr_sheet *new_cell_sheet(const hr_summary *summary) {
    hr_sheet *sheet = hr_sheet_new("benchmark", NULL);
    for (unsigned i = 0; i < summary->axes->len; i++) {
        hr_sheet_add_column(sheet, summary->axes->pdata[i]);
    }
    return sheet;
}

static void start_row(hr_sheet *sheet, const hr_summary *summary, const hr_cell *cell) {
    hr_sheet_add_text(sheet, cell->benchmark);
    for (unsigned i = 0; i < summary->axes->len; i++) {
        hr_sheet_add_text(sheet, hr_pairs_get(&cell->axes, summary->axes->pdata[i]));
    }
}

static void add_figure(hr_sheet *sheet, const hr_cell *cell, const hr_metric *metric) {
    const hr_figure *figure = hr_figure_of(cell, metric);
    hr_sheet_add_interval(sheet, hr_figure_interval(figure), metric->unit);
    if (figure && metric->events) {
        hr_entry *entry = &g_array_index(sheet->entries, hr_entry, sheet->entries->len - 1);
        g_autofree char *interval = entry->detail;
        g_autofree char *count = hr_format_quantity((double)figure->events, HR_UNIT_COUNT);
        entry->detail =
            g_strdup_printf("%s%sn = %s", interval ? interval : "", interval ? ", " : "", count);
    }
}

static bool has_family(const hr_cell *cell, hr_family family) {
    for (unsigned i = 0; cell->figures && i < cell->figures->len; i++) {
        if (g_array_index(cell->figures, hr_figure, i).metric->family == family) {
            return true;
        }
    }
    return false;
}

static void add_family(const hr_report *report, hr_family family) {
    const hr_summary *summary = report->summary;
    hr_sheet *sheet = new_cell_sheet(summary);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (unsigned i = 0; i < summary->metrics->len; i++) {
        hr_metric *metric = summary->metrics->pdata[i];
        if (metric->family == family) {
            g_ptr_array_add(metrics, metric);
            hr_sheet_add_column(sheet, metric->name);
        }
    }
    hr_sheet_add_column(sheet, "samples");
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        if (!has_family(cell, family)) {
            continue;
        }
        start_row(sheet, summary, cell);
        int64_t samples = 0;
        for (unsigned j = 0; j < metrics->len; j++) {
            const hr_figure *figure = hr_figure_of(cell, metrics->pdata[j]);
            samples = figure ? MAX(samples, figure->samples) : samples;
            add_figure(sheet, cell, metrics->pdata[j]);
        }
        hr_sheet_add_interval(sheet, HR_BARE_VALUE((double)samples), HR_UNIT_COUNT);
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "%s", hr_family_title(family));
    hr_document_add_sheet(
        report->document, sheet,
        family == HR_FAMILY_PAUSE
            ? "A percentile is over the n events of all samples; the rest are "
              "medians. Both have 95% intervals. A blank was not measured, or had no events."
            : "Medians with 95% intervals. A blank was not measured.");
}

/* Own metrics get a row each, since every benchmark may bring different ones. */
static void add_own_metrics(const hr_report *report) {
    hr_sheet *sheet = new_cell_sheet(report->summary);
    hr_sheet_add_column(sheet, "metric");
    hr_sheet_add_column(sheet, "figure");
    hr_sheet_add_column(sheet, "better");
    for (unsigned i = 0; i < report->summary->cells->len; i++) {
        const hr_cell *cell = report->summary->cells->pdata[i];
        for (unsigned j = 0; cell->figures && j < cell->figures->len; j++) {
            const hr_metric *metric = g_array_index(cell->figures, hr_figure, j).metric;
            if (metric->family == HR_FAMILY_OWN) {
                start_row(sheet, report->summary, cell);
                hr_sheet_add_text(sheet, metric->name);
                add_figure(sheet, cell, metric);
                hr_sheet_add_text(sheet, hr_better_name(metric->better));
            }
        }
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "%s", hr_family_title(HR_FAMILY_OWN));
    hr_document_add_sheet(report->document, sheet, "Medians with 95% intervals.");
}

static void add_unmeasured(const hr_report *report) {
    hr_sheet *sheet = new_cell_sheet(report->summary);
    hr_sheet_add_column(sheet, "status");
    hr_sheet_add_column(sheet, "why");
    for (unsigned i = 0; i < report->summary->cells->len; i++) {
        const hr_cell *cell = report->summary->cells->pdata[i];
        if (cell->status != HR_CELL_OK) {
            start_row(sheet, report->summary, cell);
            hr_sheet_add_text(sheet, hr_cell_status_name(cell->status));
            hr_sheet_add_text(sheet, cell->message);
        }
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "Cells without figures");
    hr_document_add_sheet(report->document, sheet,
                          "Charts mark these cells and draw no value for them.");
}

void hr_report_add_results(const hr_report *report) {
    hr_document_add(report->document, HR_BLOCK_SECTION, "Tables");
    add_family(report, HR_FAMILY_COST);
    add_family(report, HR_FAMILY_PAUSE);
    add_family(report, HR_FAMILY_FOOTPRINT);
    add_own_metrics(report);
    add_unmeasured(report);
}

static void add_fact(hr_sheet *sheet, const char *name, const char *value) {
    if (value && *value) {
        hr_sheet_add_text(sheet, name);
        hr_sheet_add_text(sheet, value);
    }
}

static void add_machine(hr_document *document, const hr_run *run) {
    hr_sheet *sheet = hr_sheet_new("fact", "value", NULL);
    g_autofree char *memory = hr_format_quantity((double)run->machine.memory_bytes, HR_UNIT_BYTES);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, run->seed);
    add_fact(sheet, "CPU", run->machine.cpu_model);
    add_fact(sheet, "topology", run->machine.topology);
    add_fact(sheet, "memory", run->machine.memory_bytes ? memory : NULL);
    add_fact(sheet, "kernel", run->kernel);
    add_fact(sheet, "compiler", run->compiler);
    add_fact(sheet, "flags", run->flags);
    add_fact(sheet, "commit", run->commit);
    add_fact(sheet, "seed", run->kind == HR_RUN_IMPORTED ? NULL : seed);
    for (size_t i = 0; i < run->facts.count; i++) {
        add_fact(sheet, run->facts.items[i].name, run->facts.items[i].value);
    }
    hr_document_add(document, HR_BLOCK_SECTION, "Machine");
    hr_document_add_sheet(document, sheet, "The machine and the build that were measured.");
}

static void add_setting(hr_sheet *sheet, const hr_cell *cell, const char *name) {
    const char *asked = hr_pairs_get(&cell->asked, name);
    const char *effective = hr_pairs_get(&cell->effective, name);
    hr_entry entry = {g_strdup(effective ? effective : ""), NULL, NAN};
    if (asked && g_strcmp0(asked, effective) != 0) {
        entry.detail = g_strconcat("asked: ", asked, NULL);
    }
    hr_sheet_add(sheet, entry);
}

static void add_settings(const hr_report *report) {
    const hr_summary *summary = report->summary;
    g_auto(hr_pairs) names = {0};
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        hr_pairs_set_all(&names, &cell->effective);
        for (size_t j = 0; j < cell->asked.count; j++) {
            if (!hr_pairs_get(&cell->axes, cell->asked.items[j].name)) {
                hr_pairs_set(&names, cell->asked.items[j].name, "");
            }
        }
    }
    hr_sheet *sheet = hr_sheet_new("cell", NULL);
    for (size_t i = 0; i < names.count; i++) {
        hr_sheet_add_column(sheet, names.items[i].name);
    }
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        if (cell->asked.count || cell->effective.count) {
            hr_sheet_add(sheet, (hr_entry){hr_cell_title(cell), NULL, NAN});
            for (size_t j = 0; j < names.count; j++) {
                add_setting(sheet, cell, names.items[j].name);
            }
        }
    }
    hr_document_add(report->document, HR_BLOCK_SECTION, "Settings in force");
    hr_document_add_sheet(
        report->document, sheet,
        "What each cell's last sample read back, and what was asked if that differs.");
}

void hr_report_add_method(const hr_report *report) {
    const hr_run *run = report->summary->run;
    add_machine(report->document, run);
    add_settings(report);
    hr_document_add(report->document, HR_BLOCK_SECTION, "Repeat this run");
    if (run->command) {
        hr_document_add(report->document, HR_BLOCK_CODE, "%s", run->command);
    }
    if (run->experiment) {
        hr_document_add(report->document, HR_BLOCK_PARAGRAPH, "The experiment, as it was:");
        hr_document_add(report->document, HR_BLOCK_CODE, "%s", run->experiment);
    }
}
