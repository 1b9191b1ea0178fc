#include "report/report.h"

#include "report/sections.h"

static void add_description(hr_document *document, const char *description) {
    g_autofree char *valid = g_utf8_make_valid(description, -1);
    g_auto(GStrv) paragraphs = g_regex_split_simple("\\n\\s*\\n", valid, 0, 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        g_strstrip(g_strdelimit(*paragraph, "\n\r\t", ' '));
        hr_document_add(document, HR_BLOCK_PARAGRAPH, "%s", *paragraph);
    }
}

static void add_introduction(const hr_report *report) {
    const hr_run *run = report->summary->run;
    const GPtrArray *cells = report->summary->cells;
    g_autoptr(GPtrArray) measured = HR_FILTER(hr_cell, cell, cells, cell->status == HR_CELL_OK);
    g_autofree char *title = hr_run_title(run);
    g_autofree char *date = hr_run_date(run);
    g_autofree char *machine = hr_machine_text(&run->machine);
    hr_document_add(report->document, HR_BLOCK_PARAGRAPH,
                    "Run %s of %s, on %s. Cells with figures: %u of %u.%s", title, date, machine,
                    measured->len, cells->len, run->finished ? "" : " The run is not finished.");
    g_autofree char *crowding = hr_summary_crowding(report->summary);
    if (crowding) {
        hr_document_add(report->document, HR_BLOCK_WARNING, "%s", crowding);
    }
    if (run->shard_index > 0 && run->shard_count > 1) {
        hr_document_add(report->document, HR_BLOCK_PARAGRAPH, "This is only shard %d of %d.",
                        run->shard_index, run->shard_count);
    }
    if (run->description) {
        add_description(report->document, run->description);
    }
    if (g_ptr_array_find_with_equal_func(report->summary->axes, "host_cpus", g_str_equal, NULL)) {
        hr_document_add(report->document, HR_BLOCK_PARAGRAPH,
                        "host_cpus is the CPU count that the runtime was told, not this "
                        "machine's. The cgroups and the threads are real.");
    }
}

static bool add_sections(const hr_report *report, GError **error) {
    g_autoptr(hr_comparison) gate = NULL;
    if (!hr_store_load_gate(report->store, report->summary->run, &gate, error)) {
        return false;
    }
    add_introduction(report);
    if (gate) {
        hr_report_add_comparison(report->document, gate);
        if (!hr_report_add_flames(report, gate, error)) {
            return false;
        }
    }
    hr_report_add_ratios(report);
    hr_report_add_findings(report);
    hr_report_add_heap_sweeps(report);
    if (!hr_report_add_charts(report, error)) {
        return false;
    }
    hr_report_add_peers(report);
    if (!hr_report_add_history(report, error)) {
        return false;
    }
    hr_report_add_results(report);
    hr_report_add_method(report);
    hr_document_end(report->document);
    return true;
}

char *hr_report_write(const char *run, GError **error) {
    g_autoptr(hr_run) found = NULL;
    g_autoptr(hr_store) store = hr_store_open_run(run, &found, error);
    g_autoptr(hr_summary) summary = store ? hr_summary_load(store, found, error) : NULL;
    if (!summary) {
        return NULL;
    }
    hr_cells_spell_out(summary->cells);
    g_autoptr(GPtrArray) benchmarks = hr_grids_new(summary->cells, summary->axes);
    g_autoptr(hr_document) document = hr_document_new(found->name ? found->name : "heaprig report");
    return add_sections(&(hr_report){store, summary, benchmarks, document}, error)
               ? hr_document_publish(document, hr_store_directory(store), error)
               : NULL;
}

char *hr_report_write_comparison(const char *directory, const hr_comparison *comparison,
                                 GError **error) {
    g_autoptr(hr_document) document = hr_document_new("heaprig comparison");
    hr_report_add_comparison(document, comparison);
    return hr_document_publish(document, directory, error);
}
