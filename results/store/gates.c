#include "store/database.h"

static const char *const remark_kinds[] = {"added", "removed", "note", NULL};

static GPtrArray *remarks_of(const hr_comparison *comparison, unsigned kind) {
    return (GPtrArray *[]){comparison->added, comparison->removed, comparison->notes}[kind];
}

static void add_judgement(hr_store *store, int64_t gate, const hr_judgement *judgement) {
    hr_store_execute(
        store, "INSERT INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_VALUES(SQL_INTEGER(gate), SQL_TEXT(judgement->benchmark), SQL_PAIRS(&judgement->axes),
                   SQL_INTEGER(hr_store_metric_id(store, judgement->metric)),
                   SQL_TEXT(hr_verdict_name(judgement->verdict)), SQL_REAL(judgement->baseline),
                   SQL_REAL(judgement->candidate), SQL_REAL(judgement->ratio),
                   SQL_REAL(judgement->ci_low), SQL_REAL(judgement->ci_high),
                   SQL_REAL(judgement->threshold), SQL_REAL(judgement->budget),
                   SQL_INTEGER(judgement->samples), SQL_TEXT(judgement->note)));
}

static void add_causes(hr_store *store, int64_t gate, guint position, const GArray *causes) {
    for (guint i = 0; causes && i < causes->len; i++) {
        const hr_cause *cause = &g_array_index(causes, hr_cause, i);
        hr_store_execute(store, "INSERT INTO causes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                         SQL_VALUES(SQL_INTEGER(gate), SQL_INTEGER(position),
                                    SQL_TEXT(cause->place.function), SQL_TEXT(cause->place.file),
                                    SQL_INTEGER(cause->place.line),
                                    SQL_INTEGER(hr_store_metric_id(store, cause->metric)),
                                    SQL_REAL(cause->baseline), SQL_REAL(cause->candidate)));
    }
}

bool hr_store_add_gate(hr_store *store, const hr_run *baseline, const hr_run *candidate,
                       const hr_comparison *comparison, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    int64_t gate =
        hr_store_insert(store, "INSERT INTO gates VALUES (NULL, ?, ?, ?, ?, ?)",
                        SQL_VALUES(SQL_INTEGER(baseline->id), SQL_INTEGER(candidate->id),
                                   SQL_TEXT(comparison->baseline), SQL_TEXT(comparison->candidate),
                                   SQL_TEXT(hr_verdict_name(comparison->verdict))));
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        add_judgement(store, gate, judgement);
        add_causes(store, gate, i, judgement->causes);
    }
    for (unsigned kind = 0; remark_kinds[kind]; kind++) {
        const GPtrArray *remarks = remarks_of(comparison, kind);
        for (guint i = 0; i < remarks->len; i++) {
            hr_store_execute(store, "INSERT INTO remarks VALUES (?, ?, ?)",
                             SQL_VALUES(SQL_INTEGER(gate), SQL_TEXT(remark_kinds[kind]),
                                        SQL_TEXT(remarks->pdata[i])));
        }
    }
    return hr_store_end(store, true, error);
}

static void read_judgement(hr_query *row, hr_comparison *comparison) {
    const hr_cell cell = {.benchmark = (char *)hr_query_text(row)};
    hr_judgement *judgement = hr_comparison_add(comparison, &cell, hr_query_metric(row));
    hr_query_pairs(row, &judgement->axes);
    judgement->verdict = hr_query_choice(row, hr_verdict_names);
    judgement->baseline = hr_query_real(row);
    judgement->candidate = hr_query_real(row);
    judgement->ratio = hr_query_real(row);
    judgement->ci_low = hr_query_real(row);
    judgement->ci_high = hr_query_real(row);
    judgement->threshold = hr_query_real(row);
    judgement->budget = hr_query_real(row);
    judgement->samples = hr_query_integer(row);
    judgement->note = g_strdup(hr_query_text(row));
}

static void read_cause(hr_query *row, hr_comparison *comparison) {
    uint64_t position = (uint64_t)hr_query_integer(row);
    if (position >= comparison->judgements->len) {
        hr_store_damaged(row->store, "a cause has no verdict");
        return;
    }
    hr_cause cause = {.metric = hr_query_metric(row)};
    cause.place.function = g_intern_string(hr_query_text(row));
    cause.place.file = g_intern_string(hr_query_text(row));
    cause.place.line = (int)hr_query_integer(row);
    cause.baseline = hr_query_real(row);
    cause.candidate = hr_query_real(row);
    hr_judgement *judgement = comparison->judgements->pdata[position];
    judgement->causes = judgement->causes ?: g_array_new(FALSE, FALSE, sizeof cause);
    g_array_append_val(judgement->causes, cause);
}

static hr_comparison *read_gate(hr_query *row) {
    const hr_sql_value *of_gate = SQL_VALUES(SQL_INTEGER(hr_query_integer(row)));
    const char *baseline = hr_query_text(row);
    hr_comparison *comparison = hr_comparison_new(baseline, hr_query_text(row), true);
    comparison->verdict = hr_query_choice(row, hr_verdict_names);

    g_auto(hr_query) judgements = hr_query_start(
        row->store,
        "SELECT benchmark, metric, axes, verdict, baseline, candidate, ratio, ci_low, ci_high, "
        "threshold, budget, samples, note FROM judgements WHERE gate = ? ORDER BY rowid",
        of_gate);
    while (hr_query_next(&judgements)) {
        read_judgement(&judgements, comparison);
    }
    g_auto(hr_query) causes =
        hr_query_start(row->store,
                       "SELECT judgement, metric, function, file, line, baseline, candidate "
                       "FROM causes WHERE gate = ? ORDER BY rowid",
                       of_gate);
    while (hr_query_next(&causes)) {
        read_cause(&causes, comparison);
    }
    g_auto(hr_query) remarks = hr_query_start(
        row->store, "SELECT kind, text FROM remarks WHERE gate = ? ORDER BY rowid", of_gate);
    while (hr_query_next(&remarks)) {
        GPtrArray *list = remarks_of(comparison, hr_query_choice(&remarks, remark_kinds));
        g_ptr_array_add(list, g_strdup(hr_query_text(&remarks)));
    }
    return comparison;
}

bool hr_store_load_gate(hr_store *store, const hr_run *run, hr_comparison **comparison,
                        GError **error) {
    g_auto(hr_query) row =
        hr_query_start(store,
                       "SELECT gates.id, baseline_title, candidate_title, verdict FROM gates "
                       "JOIN runs ON runs.id = candidate WHERE ? IN (0, baseline, candidate) "
                       "ORDER BY started DESC, gates.id DESC",
                       SQL_VALUES(SQL_INTEGER(run ? run->id : 0)));
    g_autoptr(hr_comparison) gate = hr_query_next(&row) ? read_gate(&row) : NULL;
    bool loaded = hr_store_check(store, error);
    *comparison = loaded ? g_steal_pointer(&gate) : NULL;
    return loaded;
}

GArray *hr_store_load_judged_profile(hr_store *store, const hr_run *run,
                                     const hr_judgement *judgement, bool of_candidate,
                                     GError **error) {
    int64_t cell = hr_store_execute(
        store,
        "SELECT cells.id FROM gates JOIN cells ON run = iif(?, candidate, baseline) "
        "WHERE ? IN (baseline, candidate) AND benchmark = ? AND axes IS ?",
        SQL_VALUES(SQL_INTEGER(of_candidate), SQL_INTEGER(run->id), SQL_TEXT(judgement->benchmark),
                   SQL_PAIRS(&judgement->axes)));
    return hr_store_load_profile(store, &(hr_cell){.id = cell}, error);
}
