#include "model/comparison.h"

#include "model/profile.h"
#include "support/list.h"

#include <math.h>
#include <string.h>

const char *const hr_verdict_names[] = {"unchanged", "moved",     "improved",
                                        "undecided", "regressed", NULL};

const char *hr_verdict_name(hr_verdict verdict) {
    return hr_verdict_names[verdict];
}

static void free_judgement(void *item) {
    hr_judgement *judgement = item;
    g_free(judgement->benchmark);
    hr_pairs_clear(&judgement->axes);
    g_free(judgement->note);
    g_clear_pointer(&judgement->causes, g_array_unref);
    g_free(judgement);
}

hr_comparison *hr_comparison_new(const char *baseline, const char *candidate, bool paired) {
    hr_comparison *comparison = g_new(hr_comparison, 1);
    *comparison = (hr_comparison){.verdict = HR_VERDICT_UNDECIDED,
                                  .paired = paired,
                                  .baseline = g_strdup(baseline),
                                  .candidate = g_strdup(candidate),
                                  .judgements = g_ptr_array_new_with_free_func(free_judgement),
                                  .added = g_ptr_array_new_with_free_func(g_free),
                                  .removed = g_ptr_array_new_with_free_func(g_free),
                                  .notes = g_ptr_array_new_with_free_func(g_free)};
    return comparison;
}

void hr_comparison_free(hr_comparison *comparison) {
    if (comparison) {
        g_free(comparison->baseline);
        g_free(comparison->candidate);
        g_ptr_array_unref(comparison->judgements);
        g_ptr_array_unref(comparison->added);
        g_ptr_array_unref(comparison->removed);
        g_ptr_array_unref(comparison->notes);
        g_free(comparison);
    }
}

hr_judgement *hr_comparison_add(hr_comparison *comparison, const hr_cell *cell,
                                const hr_metric *metric) {
    hr_judgement *judgement = g_new(hr_judgement, 1);
    *judgement = (hr_judgement){.benchmark = g_strdup(cell->benchmark),
                                .metric = metric,
                                .verdict = HR_VERDICT_UNDECIDED,
                                .baseline = NAN,
                                .candidate = NAN,
                                .ratio = NAN,
                                .ci_low = NAN,
                                .ci_high = NAN,
                                .threshold = NAN,
                                .budget = NAN,
                                .is_required = metric == hr_metric_status(),
                                .cell = cell};
    hr_pairs_set_all(&judgement->axes, &cell->axes);
    g_ptr_array_add(comparison->judgements, judgement);
    return judgement;
}

const hr_cell hr_every_cell = {.benchmark = "*"};

hr_judgement *hr_comparison_lack(hr_comparison *comparison, const hr_cell *cell,
                                 const hr_metric *metric, const char *format, ...) {
    hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
    judgement->note = HR_FORMATTED(format);
    judgement->is_required = true;
    return judgement;
}

void hr_comparison_note(hr_comparison *comparison, const char *format, ...) {
    g_autofree char *note = HR_FORMATTED(format);
    if (!g_ptr_array_find_with_equal_func(comparison->notes, note, g_str_equal, NULL)) {
        g_ptr_array_add(comparison->notes, g_steal_pointer(&note));
    }
}

void hr_judgement_fit_profiles(const hr_judgement *time, GArray *baseline, GArray *candidate) {
    hr_profile_scale(baseline, HR_METRIC(time), time->baseline);
    hr_profile_scale(candidate, HR_METRIC(time), time->baseline * time->ratio);
}

void hr_comparison_shorten_files(hr_comparison *comparison, const char *folder) {
    g_autofree char *start = g_strconcat(folder, "/", NULL);
    HR_EACH(hr_judgement, judgement, comparison->judgements) {
        HR_EACH(hr_cause, cause, judgement->causes) {
            if (start && cause->place.file && g_str_has_prefix(cause->place.file, start)) {
                cause->place.file = g_intern_string(cause->place.file + strlen(start));
            }
        }
    }
}

char *hr_judgement_title(const hr_judgement *judgement) {
    return hr_cell_title(&(hr_cell){.benchmark = judgement->benchmark, .axes = judgement->axes});
}

size_t hr_comparison_count(const hr_comparison *comparison, hr_verdict verdict) {
    return HR_COUNT(hr_judgement, each, comparison->judgements, each->verdict == verdict);
}

/* Footprint is nearly always decided, so it must not outvote times that are not. */
bool hr_comparison_is_undecided(const hr_comparison *comparison) {
    size_t times = 0;
    size_t undecided_times = 0;
    HR_EACH(const hr_judgement, judgement, comparison->judgements) {
        bool undecided = judgement->verdict == HR_VERDICT_UNDECIDED;
        if (undecided && judgement->is_required) {
            return true;
        }
        if (judgement->metric == HR_METRIC(time) || judgement->metric == HR_METRIC(cpu_time)) {
            times++;
            undecided_times += undecided;
        }
    }
    size_t all = comparison->judgements->len;
    return all == 0 || 5 * undecided_times > times ||
           5 * hr_comparison_count(comparison, HR_VERDICT_UNDECIDED) > all;
}

void hr_comparison_conclude(hr_comparison *comparison) {
    if (hr_comparison_count(comparison, HR_VERDICT_REGRESSED) > 0) {
        comparison->verdict = HR_VERDICT_REGRESSED;
    } else if (hr_comparison_is_undecided(comparison)) {
        comparison->verdict = HR_VERDICT_UNDECIDED;
    } else {
        comparison->verdict = hr_comparison_count(comparison, HR_VERDICT_IMPROVED)
                                  ? HR_VERDICT_IMPROVED
                                  : HR_VERDICT_UNCHANGED;
    }
}

hr_exit_status hr_comparison_exit_status(const hr_comparison *comparison) {
    if (comparison->verdict == HR_VERDICT_REGRESSED) {
        return HR_EXIT_REGRESSION;
    }
    return comparison->verdict == HR_VERDICT_UNDECIDED ? HR_EXIT_CANNOT_MEASURE : HR_EXIT_OK;
}

/* Twins share it. NULL for a judgement that has none. It has the title, since a stored judgement
 * has no cell. */
static char *twin_key(const hr_judgement *judgement) {
    const hr_metric *metric = judgement->metric;
    bool is_of_allocations = metric == HR_METRIC(allocations) || metric == HR_METRIC(allocated);
    if (isnan(judgement->ratio) || !(is_of_allocations || hr_metric_is_twin_of_time(metric))) {
        return NULL;
    }
    g_autofree char *title = hr_judgement_title(judgement);
    return g_strconcat(is_of_allocations ? "allocations " : "time ", title, NULL);
}

static int gravity(const hr_judgement *judgement) {
    return 2 * (int)judgement->verdict +
           (judgement->verdict == HR_VERDICT_UNDECIDED && judgement->is_required);
}

/* `twins` are those of one cell, `judgement` among them. */
static const hr_judgement *lead_of(const hr_judgement *judgement, const GPtrArray *twins) {
    const hr_judgement *lead = NULL;
    HR_EACH(const hr_judgement, each, twins) {
        if (judgement->verdict == HR_VERDICT_IMPROVED && each->verdict != HR_VERDICT_IMPROVED) {
            continue;
        }
        if (!lead ||
            (gravity(each) - gravity(lead) ?: hr_metric_compare(lead->metric, each->metric)) > 0) {
            lead = each;
        }
    }
    return lead;
}

static GHashTable *twins_by_key(const hr_comparison *comparison) {
    GHashTable *cells =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    HR_EACH(hr_judgement, judgement, comparison->judgements) {
        g_autofree char *key = twin_key(judgement);
        if (key && !g_hash_table_contains(cells, key)) {
            g_hash_table_insert(cells, g_strdup(key), g_ptr_array_new());
        }
        if (key) {
            g_ptr_array_add(g_hash_table_lookup(cells, key), judgement);
        }
    }
    return cells;
}

static void clear_row(void *item) {
    g_free(((hr_verdict_row *)item)->title);
    g_ptr_array_unref(((hr_verdict_row *)item)->twins);
}

static int worst_first(const void *a, const void *b) {
    return gravity(((const hr_verdict_row *)b)->lead) - gravity(((const hr_verdict_row *)a)->lead);
}

GArray *hr_comparison_rows(const hr_comparison *comparison) {
    g_autoptr(GHashTable) cells = twins_by_key(comparison);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(hr_verdict_row));
    g_array_set_clear_func(rows, clear_row);
    HR_EACH(const hr_judgement, judgement, comparison->judgements) {
        g_autofree char *key = twin_key(judgement);
        const GPtrArray *twins = key ? g_hash_table_lookup(cells, key) : NULL;
        if (twins && lead_of(judgement, twins) != judgement) {
            continue;
        }
        hr_verdict_row row = {judgement, hr_judgement_title(judgement),
                              HR_FILTER(hr_judgement, twin, twins,
                                        twin != judgement && lead_of(twin, twins) == judgement)};
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, worst_first);
    return rows;
}

char *hr_comparison_headline(const hr_comparison *comparison) {
    g_autoptr(GArray) rows = hr_comparison_rows(comparison);
    size_t counts[HR_VERDICT_REGRESSED + 1] = {0};
    HR_EACH(const hr_verdict_row, row, rows) {
        counts[row->lead->verdict]++;
    }
    g_autofree char *moved = g_strdup_printf("%zu moved, ", counts[HR_VERDICT_MOVED]);
    return g_strdup_printf("%s: %zu regressed, %zu improved, %s%zu unchanged, %zu undecided",
                           hr_verdict_name(comparison->verdict), counts[HR_VERDICT_REGRESSED],
                           counts[HR_VERDICT_IMPROVED], counts[HR_VERDICT_MOVED] ? moved : "",
                           counts[HR_VERDICT_UNCHANGED], counts[HR_VERDICT_UNDECIDED]);
}
