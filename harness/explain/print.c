#include "print.h"

#include "support/text.h"

typedef struct fact {
    const char *name;
    const char *unit; /* NULL for a plain number or text */
    double number;    /* NAN when absent or text */
    const char *text;
    const char *reason;
} fact;

enum { SETTING_COUNT = 7, FACT_COUNT = SETTING_COUNT + HR_FIGURE_COUNT };

typedef struct facts {
    fact of[FACT_COUNT];
} facts;

static double unless_zero(uint64_t value) {
    return value == 0 ? NAN : (double)value;
}

static fact fact_of(hr_figure_id id, hr_jvm_figure figure) {
    static const char *const names[HR_FIGURE_COUNT] = {"processors",
                                                       "io_workers",
                                                       "collector",
                                                       "parallel_gc_threads",
                                                       "concurrent_gc_threads",
                                                       "initial_heap",
                                                       "max_heap",
                                                       "usable_heap",
                                                       "direct_limit",
                                                       "compressed_references"};
    fact result = {.name = names[id], .number = NAN, .reason = figure.reason};
    if (figure.withheld) {
        return result;
    }
    if (id == HR_COLLECTOR) {
        result.text = hr_hotspot_collector_name((hr_hotspot_collector)figure.value);
    } else if (id == HR_COMPRESSED_REFERENCES) {
        result.text = figure.value ? "yes" : "no";
    } else {
        result.number = (double)figure.value;
        result.unit = id >= HR_INITIAL_HEAP ? HR_UNIT_BYTES : NULL;
    }
    return result;
}

static facts facts_of(const hr_explanation *explanation) {
    const hr_subject *subject = explanation->subject;
    const hr_container *limits = &subject->container;
    bool has_quota = hr_container_has_cpu_quota(limits);
    facts all = {{
        {"cpu_policy", NULL, NAN, hr_cpu_policy_name(subject->policy), NULL},
        {"host_cpus", NULL, unless_zero(limits->host_cpus), NULL, NULL},
        {"cpu_request", NULL, unless_zero(subject->cpu_request_millicpus) / 1000, NULL, NULL},
        {"cpu_shares", NULL, unless_zero(limits->cpu_shares), NULL, NULL},
        {"cpu_limit", NULL,
         has_quota ? (double)limits->cpu_quota_us / (double)limits->cpu_period_us : NAN, NULL,
         has_quota ? NULL : "none"},
        {"memory_limit", HR_UNIT_BYTES, unless_zero(limits->memory_limit_bytes), NULL,
         limits->memory_limit_bytes != 0 ? NULL : "none"},
        {"started_by", NULL, NAN, explanation->launch->started_by, explanation->launch->assumption},
    }};
    for (hr_figure_id id = 0; id < HR_FIGURE_COUNT; id++) {
        all.of[SETTING_COUNT + id] = fact_of(id, explanation->figures.of[id]);
    }
    return all;
}

static void add_value(hr_table *table, const fact *item) {
    if (item->text != NULL) {
        hr_table_add_text(table, item->text);
    } else if (item->unit != NULL) {
        hr_table_add_quantity(table, item->number, item->unit);
    } else {
        hr_table_add_number(table, item->number);
    }
}

void hr_explanation_append(const hr_explanation *explanation, GString *out) {
    facts all = facts_of(explanation);
    g_autoptr(hr_table) table = hr_table_new("setting", "value", "why", NULL);
    for (const fact *item = all.of; item < all.of + FACT_COUNT; item++) {
        if (item->text != NULL || !isnan(item->number) || item->reason != NULL) {
            hr_table_add_text(table, item->name);
            add_value(table, item);
            hr_table_add_text(table, item->reason);
        }
    }
    g_string_append(out, out->len > 0 ? "\n" : "");
    hr_append_terminal(out, explanation->subject->name);
    g_string_append_c(out, '\n');
    hr_table_render(table, HR_FORMAT_TEXT, out);
    HR_EACH(const char, warning, explanation->launch->warnings) {
        hr_append_terminal(g_string_append(out, "warning: "), warning);
        g_string_append_c(out, '\n');
    }
}

void hr_explanation_add_row(const hr_explanation *explanation, hr_table **table) {
    facts all = facts_of(explanation);
    if (*table == NULL) {
        *table = hr_table_new("container", NULL);
        for (int i = 0; i < FACT_COUNT; i++) {
            hr_table_add_column(*table, all.of[i].name);
        }
        hr_table_add_column(*table, "warnings");
    }
    hr_table_add_text(*table, explanation->subject->name);
    for (int i = 0; i < FACT_COUNT; i++) {
        add_value(*table, &all.of[i]);
    }
    g_autofree char *lines =
        g_strjoinv("\n", (char **)hr_terminated(explanation->launch->warnings));
    hr_table_add_text(*table, *lines != '\0' ? lines : NULL);
}
