#include "history/history.h"

#include "model/identity.h"

static void free_series(void *item) {
    hr_series *series = item;
    g_array_unref(series->values);
    g_array_unref(series->runs);
    g_clear_pointer(&series->changes, g_array_unref);
    g_clear_pointer(&series->sightings, g_array_unref);
    g_free(series->remark);
    g_free(series);
}

static void clear_machine(void *item) {
    g_free(((hr_machine *)item)->cpu_model);
    g_free(((hr_machine *)item)->topology);
}

hr_history *hr_history_new(void) {
    hr_history *history = g_new0(hr_history, 1);
    history->runs = g_ptr_array_new_with_free_func((GDestroyNotify)hr_run_free);
    history->series = g_ptr_array_new_with_free_func(free_series);
    history->cells = g_ptr_array_new_with_free_func((GDestroyNotify)hr_cell_free);
    history->machines = g_array_new(FALSE, FALSE, sizeof(hr_machine));
    history->defaults = hr_defaults_new();
    g_array_set_clear_func(history->machines, clear_machine);
    return history;
}

void hr_history_free(hr_history *history) {
    if (history) {
        g_ptr_array_unref(history->runs);
        g_ptr_array_unref(history->series);
        g_ptr_array_unref(history->cells);
        g_array_unref(history->machines);
        g_hash_table_unref(history->defaults);
        g_free(history);
    }
}

hr_series *hr_history_add_series(hr_history *history, const hr_cell *cell,
                                 const hr_metric *metric) {
    hr_series *series = g_new(hr_series, 1);
    *series = (hr_series){.cell = cell,
                          .metric = metric,
                          .values = g_array_new(FALSE, FALSE, sizeof(double)),
                          .runs = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_ptr_array_add(history->series, series);
    return series;
}

void hr_series_find_changes(hr_series *series) {
    series->changes = hr_find_changes((const void *)series->values->data, series->values->len,
                                      series->metric, series->threshold, &series->remark);
}

size_t hr_history_count_open(const hr_history *history) {
    return HR_COUNT(hr_series, series, history->series,
                    HR_COUNT(hr_change, change, series->changes, hr_change_is_open(change)));
}

const hr_run *hr_history_run_at(const hr_history *history, const hr_series *series, size_t index) {
    return history->runs->pdata[g_array_index(series->runs, guint, index)];
}

char *hr_history_machine_text(const hr_history *history, const hr_series *series) {
    if (!history->machines->len) {
        return NULL;
    }
    g_autofree char *machine =
        hr_machine_text(&g_array_index(history->machines, hr_machine, series->machine));
    g_autofree char *conditions = hr_pairs_text(&series->cell->conditions);
    return g_strconcat(machine, *conditions ? ", with " : "", conditions, NULL);
}

char *hr_history_change_range(const hr_history *history, const hr_series *series,
                              const hr_change *change) {
    if (series->runs->len == 0) {
        return g_strdup_printf("%zu..%zu", change->index - 1, change->last_index);
    }
    const hr_run *before = hr_history_run_at(history, series, change->index - 1);
    const hr_run *after = hr_history_run_at(history, series, change->last_index);
    bool commits = before->commit && after->commit;
    g_autofree char *from = commits ? hr_run_short_commit(before) : hr_run_title(before);
    g_autofree char *to = commits ? hr_run_short_commit(after) : hr_run_title(after);
    return g_strconcat(from, "..", to, NULL);
}

const char *hr_history_change_subject(const hr_history *history, const hr_series *series,
                                      const hr_change *change) {
    const hr_run *after =
        series->runs->len ? hr_history_run_at(history, series, change->last_index) : NULL;
    return after ? hr_pairs_get(&after->facts, HR_SUBJECT_FACT) : NULL;
}

char *hr_history_change_title(const hr_history *history, const hr_series *series,
                              const hr_change *change) {
    g_autofree char *range = hr_history_change_range(history, series, change);
    const char *subject = hr_history_change_subject(history, series, change);
    return subject ? g_strdup_printf("%s \"%s\"", range, subject) : g_steal_pointer(&range);
}
