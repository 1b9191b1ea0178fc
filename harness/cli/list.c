#include "axes/allocator.h"
#include "axes/axes.h"
#include "command.h"
#include "experiment/experiment.h"
#include "plan/catalog.h"
#include "process/prefix.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

/* Appends to a list such as "a, b", unless it is there. */
static void add_once(GString *list, const char *word) {
    g_auto(GStrv) words = g_strsplit(list->str, ", ", -1);
    if (!g_strv_contains((const char *const *)words, word)) {
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", word);
    }
}

static char *first_sentence(const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text ?: ""), "\n", ' ');
    g_auto(GStrv) sentences = g_regex_split_simple("(\\.|(?<=\\?))( |$)", line, G_REGEX_RAW, 0);
    return g_strchomp(g_strdup(sentences[0] ?: ""));
}

static hr_table *list_experiments(const GPtrArray *benchmarks G_GNUC_UNUSED) {
    hr_table *table = hr_table_new("experiment", "description", NULL);
    g_auto(GStrv) names = hr_shipped_experiments();
    for (char **name = names; *name; name++) {
        g_autofree char *path = hr_shipped_experiment_path(*name);
        g_autoptr(GError) error = NULL;
        g_autoptr(hr_experiment) experiment = hr_experiment_load(path, NULL, &error);
        hr_table_add_text(table, *name);
        hr_table_take_text(table, experiment ? first_sentence(experiment->description)
                                             : g_strdup(error->message));
    }
    return table;
}

static hr_table *list_benchmarks(const GPtrArray *benchmarks) {
    hr_table *table = hr_table_new("benchmark", "description", NULL);
    HR_EACH(const hr_workload, benchmark, benchmarks) {
        hr_table_add_text(table, benchmark->name);
        hr_table_add_text(table,
                          benchmark->broken ? benchmark->broken->message : benchmark->description);
    }
    return table;
}

/* Where a strategy or an axis applies: "objects/ring", or a glob for a whole family. */
static char *benchmarks_that(const GPtrArray *benchmarks,
                             bool (*takes)(const hr_workload *, const void *), const void *what) {
    GString *list = g_string_new(NULL);
    HR_EACH(const hr_workload, benchmark, benchmarks) {
        g_autofree char *family = g_strndup(benchmark->name, strcspn(benchmark->name, "/") + 1);
        bool whole_family =
            g_str_has_suffix(family, "/") &&
            !HR_FIND(hr_workload, sibling, benchmarks,
                     g_str_has_prefix(sibling->name, family) && !takes(sibling, what));
        g_autofree char *glob = g_strconcat(family, "*", NULL);
        if (takes(benchmark, what)) {
            add_once(list, whole_family ? glob : benchmark->name);
        }
    }
    return g_string_free(list, FALSE);
}

static bool takes_strategy(const hr_workload *benchmark, const void *name) {
    hr_strategy strategy;
    return hr_workload_strategy(benchmark, name, &strategy);
}

static hr_table *list_strategies(const GPtrArray *benchmarks) {
    hr_table *table = hr_table_new("strategy", "benchmarks", "unavailable", "description", NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    HR_EACH(const hr_workload, benchmark, benchmarks) {
        HR_EACH(const hr_strategy, strategy, benchmark->strategies) {
            if (!g_hash_table_add(listed, (char *)strategy->name)) {
                continue;
            }
            g_autoptr(GError) missing = NULL;
            if (strategy->libraries) {
                hr_allocator_find(strategy, "/", &missing);
            }
            hr_table_add_text(table, strategy->name);
            hr_table_take_text(table, benchmarks_that(benchmarks, takes_strategy, strategy->name));
            hr_table_add_text(table, missing ? missing->message : strategy->unavailable);
            hr_table_add_text(table, strategy->description);
        }
    }
    return table;
}

static bool takes_axis(const hr_workload *benchmark, const void *what) {
    const hr_axis *axis = what;
    const hr_axis *own = hr_workload_axis(benchmark, axis->name, NULL);
    return own && own->description == axis->description &&
           own->default_value == axis->default_value;
}

static void add_axis(hr_table *table, const hr_axis *axis, const char *where) {
    g_autofree char *values = hr_axis_values_text(axis);
    hr_table_add_text(table, axis->name);
    hr_table_add_text(table, where);
    hr_table_add_text(table, axis->default_value);
    hr_table_add_printf(table, "%s: %s", axis->description ? axis->description : axis->name,
                        values);
}

static hr_table *list_axes(const GPtrArray *benchmarks) {
    hr_table *table = hr_table_new("axis", "benchmarks", "default", "description", NULL);
    for (const hr_enforced_axis *const *row = hr_enforced_axes; *row; row++) {
        add_axis(table, &(*row)->axis, "*");
    }
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HR_EACH(const hr_workload, benchmark, benchmarks) {
        HR_EACH(const hr_axis, axis, benchmark->axes) {
            g_autofree char *where = benchmarks_that(benchmarks, takes_axis, axis);
            if (g_hash_table_add(listed, g_strjoin(" ", axis->name, where, NULL))) {
                add_axis(table, axis, where);
            }
        }
    }
    return table;
}

static void add_metric(hr_table *table, const hr_metric *metric, const char *where) {
    hr_table_add_text(table, metric->name);
    hr_table_add_text(table, metric->unit);
    hr_table_add_text(table, hr_better_name(metric->better));
    hr_table_add_text(table, where);
    hr_table_add_text(table, metric->description);
}

static hr_table *list_metrics(const GPtrArray *benchmarks) {
    hr_table *table = hr_table_new("metric", "unit", "better", "benchmarks", "description", NULL);
    for (size_t i = 0; i < HR_METRIC_COUNT; i++) {
        add_metric(table, &hr_metrics[i], "*");
    }
    HR_EACH(const hr_workload, benchmark, benchmarks) {
        for (unsigned m = 0; m < benchmark->metrics->len; m++) {
            add_metric(table, benchmark->metrics->pdata[m], benchmark->name);
        }
    }
    return table;
}

static const struct {
    const char *name;
    hr_table *(*list)(const GPtrArray *benchmarks);
} topics[] = {
    {"experiments", list_experiments}, {"benchmarks", list_benchmarks},
    {"strategies", list_strategies},   {"axes", list_axes},
    {"metrics", list_metrics},
};

static bool check_topic(const char *topic, hr_format format, GError **error) {
    const char *names[G_N_ELEMENTS(topics) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        names[i] = topics[i].name;
    }
    if (topic || format != HR_FORMAT_CSV) {
        return hr_choose("unknown topic", topic, names, error) >= 0;
    }
    g_autofree char *advice = hr_did_you_mean("", names);
    return hr_bad_input(error, "CSV holds one table, so it needs a topic; %s", advice);
}

static int list(const hr_invocation *call, GError **error) {
    const char *topic = call->arguments[0];
    g_autoptr(GPtrArray) benchmarks = hr_workloads_new();
    if (!check_topic(topic, call->format, error) ||
        !hr_catalog_add_shipped(benchmarks, hr_own_prefix(), NULL, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(json_object) all = json_object_new_object();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (topic && !g_str_equal(topic, topics[i].name)) {
            continue;
        }
        g_autoptr(hr_table) table = topics[i].list(benchmarks);
        if (!topic && call->format == HR_FORMAT_JSON) {
            json_object_object_add(all, topics[i].name, hr_table_to_json(table));
        } else {
            hr_table_render(table, call->format, g_string_append(text, text->len ? "\n" : ""));
        }
    }
    if (json_object_object_length(all)) {
        hr_append_json(text, all);
    }
    fputs(text->str, stdout);
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "list", .arguments = "[TOPIC]", .max_arguments = 1,
           .summary = "Show what can be run and measured",
           .description =
               "TOPIC is experiments, benchmarks, strategies, axes or metrics; with none, "
               "all are shown.",
           .formats = "text json csv markdown", .run = list)
