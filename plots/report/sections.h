/* The parts of a report. Each adds what the data allows, and perhaps nothing. */
#ifndef HR_REPORT_SECTIONS_H
#define HR_REPORT_SECTIONS_H

#include "report/document.h"
#include "report/grid.h"
#include "store/store.h"

/* Past this many benchmarks, they share their charts and only their main metric is ranked. */
enum { HR_MOST_DETAILED_BENCHMARKS = 30 };

typedef struct {
    hr_store *store;
    const hr_summary *summary;
    const GPtrArray *benchmarks; /* hr_grid */
    hr_document *document;
} hr_report;

void hr_report_add_comparison(hr_document *document, const hr_comparison *comparison);
void hr_report_add_ratios(const hr_report *report);
bool hr_report_add_flames(const hr_report *report, const hr_comparison *gate, GError **error);
void hr_report_add_findings(const hr_report *report);
void hr_report_add_peers(const hr_report *report);
void hr_report_add_heap_sweeps(const hr_report *report);
bool hr_report_add_charts(const hr_report *report, GError **error);
bool hr_report_add_history(const hr_report *report, GError **error);
void hr_report_add_results(const hr_report *report);
/* The machine, the settings in force, and the command that repeats the run. */
void hr_report_add_method(const hr_report *report);

/* A group's cells by one metric that has a direction. */
typedef struct {
    GPtrArray *cells; /* those that have the metric, best first */
    unsigned leaders; /* how many of them the data cannot tell from the first, itself included */
    bool has_intervals;
    const hr_cell *next; /* the first that is no leader, or NULL */
    double margin;       /* of the first over that one: at least 1, or NAN */
} hr_ranking;

hr_ranking hr_rank(const GPtrArray *cells, const hr_metric *metric);
void hr_ranking_clear(hr_ranking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_ranking, hr_ranking_clear)

/* Findings' sentences, each a list item. */
void hr_add_best_finding(hr_document *document, const hr_grid *benchmark, const hr_metric *metric);
void hr_add_effect_finding(hr_document *document, const hr_grid *benchmark, const hr_metric *metric,
                           const hr_grid_axis *axis);

/* The least and the greatest of some factors. `{0}` is empty. */
typedef struct {
    unsigned count;
    double least;
    double greatest;
} hr_factors;

void hr_factors_add(hr_factors *factors, double factor);
/* "2.10×" or "2.10× to 4.00×". */
void hr_append_factors(GString *out, hr_factors factors);
/* What goes before item `index` of `count` in "a, b and c". */
const char *hr_list_separator(unsigned index, unsigned count);

#endif
