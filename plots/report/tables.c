#include "report/sections.h"

#include "formats/export.h"

static void add_figure(hr_table *table, const hr_cell *cell, const hr_metric *metric) {
    const hr_figure *figure = hr_figure_of(cell, metric);
    hr_table_add_measurement(table, hr_measured(cell, metric), metric->unit);
    if (figure && figure->events > 0) {
        g_autofree char *count = hr_format_quantity((double)figure->events, HR_UNIT_COUNT);
        hr_table_add_detail(table, "n = %s", count);
    }
}

static void add_family(const hr_report *report, hr_family family) {
    const hr_summary *summary = report->summary;
    hr_table *table = hr_cell_table_new(summary->axes);
    g_autoptr(GPtrArray) metrics =
        HR_FILTER(hr_metric, metric, summary->metrics, metric->family == family);
    HR_EACH(const hr_metric, metric, metrics) {
        hr_table_add_column(table, metric->name);
    }
    hr_table_add_column(table, "samples");
    HR_EACH(const hr_cell, cell, summary->cells) {
        int64_t samples = -1; /* while it has no figure of this family */
        for (unsigned j = 0; j < metrics->len; j++) {
            const hr_figure *figure = hr_figure_of(cell, metrics->pdata[j]);
            samples = figure ? MAX(samples, figure->samples) : samples;
        }
        if (samples < 0) {
            continue;
        }
        hr_table_add_cell(table, cell, summary->axes);
        for (unsigned j = 0; j < metrics->len; j++) {
            add_figure(table, cell, metrics->pdata[j]);
        }
        hr_table_add_quantity(table, (double)samples, HR_UNIT_COUNT);
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "%s", hr_family_title(family));
    hr_document_add_table(
        report->document, table,
        family == HR_FAMILY_PAUSE
            ? "A percentile is over the n events of all samples; the rest are "
              "medians. Both have 95% intervals. A blank was not measured, or had no events."
            : "Medians with 95% intervals. A blank was not measured.");
}

/* Own metrics get a row each, since every benchmark may bring different ones. */
static void add_own_metrics(const hr_report *report) {
    hr_table *table = hr_cell_table_new(report->summary->axes);
    hr_table_add_column(table, "metric");
    hr_table_add_column(table, "figure");
    hr_table_add_column(table, "better");
    HR_EACH(const hr_cell, cell, report->summary->cells) {
        HR_EACH(const hr_figure, figure, cell->figures) {
            const hr_metric *metric = figure->metric;
            if (metric->family == HR_FAMILY_OWN) {
                hr_table_add_cell(table, cell, report->summary->axes);
                hr_table_add_text(table, metric->name);
                add_figure(table, cell, metric);
                hr_table_add_text(table, hr_better_name(metric->better));
            }
        }
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "%s", hr_family_title(HR_FAMILY_OWN));
    hr_document_add_table(report->document, table, "Medians with 95% intervals.");
}

static void add_unmeasured(const hr_report *report) {
    hr_table *table = hr_cell_table_new(report->summary->axes);
    hr_table_add_column(table, "status");
    hr_table_add_column(table, "why");
    HR_EACH(const hr_cell, cell, report->summary->cells) {
        if (cell->status != HR_CELL_OK) {
            hr_table_add_cell(table, cell, report->summary->axes);
            hr_table_add_text(table, hr_cell_status_name(cell->status));
            hr_table_add_text(table, cell->message);
        }
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "Cells without figures");
    hr_document_add_table(report->document, table,
                          "Charts mark these cells and draw no value for them.");
}

static void add_uncounted(const hr_report *report) {
    hr_table *table = hr_cell_table_new(report->summary->axes);
    hr_table_add_column(table, "why");
    HR_EACH(const hr_cell, cell, report->summary->cells) {
        const char *reason = hr_pairs_get(&cell->metered, HR_METRIC(allocations)->name);
        if (reason) {
            hr_table_add_cell(table, cell, report->summary->axes);
            hr_table_add_text(table, reason);
        }
    }
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "Cells without allocation counts");
    hr_document_add_table(report->document, table, "The meter could not see all their calls.");
}

void hr_report_add_results(const hr_report *report) {
    hr_document_add(report->document, HR_BLOCK_SECTION, "Tables");
    add_family(report, HR_FAMILY_COST);
    add_family(report, HR_FAMILY_PAUSE);
    add_family(report, HR_FAMILY_FOOTPRINT);
    add_own_metrics(report);
    add_unmeasured(report);
    add_uncounted(report);
}

static void add_fact(hr_table *table, const char *name, const char *value) {
    if (value && *value) {
        hr_table_add_text(table, name);
        hr_table_add_text(table, value);
    }
}

static void add_machine(hr_document *document, const hr_run *run) {
    hr_table *table = hr_table_new("fact", "value", NULL);
    g_autofree char *memory = hr_format_quantity((double)run->machine.memory_bytes, HR_UNIT_BYTES);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, run->seed);
    add_fact(table, "CPU", run->machine.cpu_model);
    add_fact(table, "topology", run->machine.topology);
    add_fact(table, "memory", run->machine.memory_bytes ? memory : NULL);
    add_fact(table, "kernel", run->kernel);
    add_fact(table, "compiler", run->compiler);
    add_fact(table, "flags", run->flags);
    add_fact(table, "commit", run->commit);
    add_fact(table, "seed", run->kind == HR_RUN_IMPORTED ? NULL : seed);
    for (size_t i = 0; i < run->facts.count; i++) {
        add_fact(table, run->facts.items[i].name, run->facts.items[i].value);
    }
    hr_document_add(document, HR_BLOCK_SECTION, "Machine");
    hr_document_add_table(document, table, "The machine and the build that were measured.");
}

static void add_setting(hr_table *table, const hr_cell *cell, const char *name) {
    const char *asked = hr_pairs_get(&cell->asked, name);
    const char *effective = hr_pairs_get(&cell->effective, name);
    hr_table_add_text(table, hr_pairs_get(&cell->conditions, name) ?: effective);
    if (asked && g_strcmp0(asked, effective) != 0) {
        hr_table_add_detail(table, "asked: %s", asked);
    }
}

static void add_settings(const hr_report *report) {
    const hr_summary *summary = report->summary;
    g_auto(hr_pairs) names = {0};
    HR_EACH(const hr_cell, cell, summary->cells) {
        hr_pairs_set_all(&names, &cell->conditions);
        hr_pairs_set_all(&names, &cell->effective);
        for (size_t j = 0; j < cell->asked.count; j++) {
            if (!hr_pairs_get(&cell->axes, cell->asked.items[j].name)) {
                hr_pairs_set(&names, cell->asked.items[j].name, "");
            }
        }
    }
    hr_table *table = hr_table_new("cell", NULL);
    for (size_t i = 0; i < names.count; i++) {
        hr_table_add_column(table, names.items[i].name);
    }
    HR_EACH(const hr_cell, cell, summary->cells) {
        if (cell->asked.count || cell->effective.count) {
            hr_table_take_text(table, hr_cell_title(cell));
            for (size_t j = 0; j < names.count; j++) {
                add_setting(table, cell, names.items[j].name);
            }
        }
    }
    hr_document_add(report->document, HR_BLOCK_SECTION, "Settings in force");
    hr_document_add_table(report->document, table,
                          "What else decided each cell's figures, what its last sample read back, "
                          "and what was asked if that differs.");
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
