#include "job/workload.h"

#include "descriptors/words.h"

hr_workload *hr_workload_new(const char *name) {
    hr_workload *workload = g_new(hr_workload, 1);
    *workload = (hr_workload){.name = g_intern_string(name),
                              .own_name = g_intern_string(name),
                              .strategies = g_array_new(FALSE, FALSE, sizeof(hr_strategy)),
                              .axes = g_array_new(FALSE, FALSE, sizeof(hr_axis)),
                              .metrics = g_ptr_array_new()};
    return workload;
}

static void free_workload(void *data) {
    hr_workload *workload = data;
    if (!workload) {
        return;
    }
    g_array_unref(workload->strategies);
    g_array_unref(workload->axes);
    g_ptr_array_unref(workload->metrics);
    g_clear_pointer(&workload->broken, hr_cell_free);
    g_free(workload);
}

GPtrArray *hr_workloads_new(void) {
    return g_ptr_array_new_with_free_func(free_workload);
}

void hr_workloads_number_namesakes(GPtrArray *workloads) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    HR_EACH(hr_workload, workload, workloads) {
        for (unsigned count;
             (count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, workload->name)));) {
            g_hash_table_insert(counts, (char *)workload->name, GUINT_TO_POINTER(count + 1));
            workload->name = hr_intern("%s #%u", workload->name, count + 1);
        }
        g_hash_table_insert(counts, (char *)workload->name, GUINT_TO_POINTER(1));
    }
}

bool hr_workload_matches(const hr_workload *workload, const hr_values *globs) {
    return workload->broken || hr_globs_match(globs, workload->name);
}

static const hr_strategy *listed(const hr_workload *workload, const char *name) {
    return HR_FIND(hr_strategy, each, workload->strategies, g_strcmp0(each->name, name) == 0);
}

void hr_workload_offer_mallocs(hr_workload *workload) {
    for (const hr_strategy *row = hr_strategies; row->name; row++) {
        if (row->libraries && !listed(workload, row->name)) {
            g_array_append_vals(workload->strategies, row, 1);
        }
    }
}

bool hr_workload_strategy(const hr_workload *workload, const char *name, hr_strategy *strategy) {
    const hr_strategy *own = listed(workload, name);
    *strategy = own ? *own : hr_strategy_named(g_intern_string(name));
    return own || (strategy->libraries && listed(workload, hr_system_malloc()->name));
}

const hr_axis *hr_workload_axis(const hr_workload *workload, const char *name,
                                const char *strategy) {
    const hr_strategy *own = strategy ? listed(workload, strategy) : NULL;
    strategy = own ? hr_strategy_base(own) : strategy;
    return HR_FIND(hr_axis, axis, workload->axes,
                   g_str_equal(axis->name, name) && (!strategy || !axis->strategies ||
                                                     hr_words_have(axis->strategies, strategy)));
}
