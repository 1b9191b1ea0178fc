/* Turns a subject into facts, each with its reason, and prints them. */
#include "subject.h"
#include "support/text.h"

#include <math.h>

typedef struct fact {
    const char *name;
    const char *unit; /* NULL for a plain number or text */
    double number;    /* NAN when absent or text */
    const char *text;
    const char *reason;
} fact;

enum { FACT_COUNT = 16 };

typedef struct facts {
    fact of[FACT_COUNT];
} facts;

static fact number(const char *name, double value, const char *reason) {
    return (fact){name, NULL, value, NULL, reason};
}

static fact bytes(const char *name, double value, const char *reason) {
    return (fact){name, HR_UNIT_BYTES, value, NULL, reason};
}

static fact word(const char *name, const char *text, const char *reason) {
    return (fact){name, NULL, NAN, text, reason};
}

static double unless_zero(uint64_t value) {
    return value == 0 ? NAN : (double)value;
}

static const char *processor_reason(const hr_subject *subject, const hr_ergonomics *chosen) {
    static const char *const reasons[] = {
        [HR_PROCESSORS_FROM_HOST] = "every CPU that the process may run on",
        [HR_PROCESSORS_FROM_QUOTA] = "the CPU limit, rounded up",
        [HR_PROCESSORS_FROM_SHARES] = "the shares over 1024, rounded up",
        [HR_PROCESSORS_FROM_OVERRIDE] = "set by ActiveProcessorCount"};
    return subject->options.ignore_container && subject->options.active_processors == 0
               ? "container support is off"
               : reasons[chosen->processor_source];
}

static const char *collector_reason(const hr_subject *subject, const hr_ergonomics *chosen) {
    if (subject->options.collector != HR_HOTSPOT_AUTOMATIC) {
        return "set by an option";
    }
    if (chosen->collector == HR_HOTSPOT_G1) {
        return "at least 2 processors and 1792 MiB";
    }
    return chosen->processors < 2 ? "one processor" : "less than 1792 MiB of memory";
}

static const char *set_or(uint64_t option, const char *otherwise) {
    return option != 0 ? "set by an option" : otherwise;
}

static facts facts_on_host(const hr_subject *subject, const hr_container *host) {
    const hr_container *limits = &subject->container;
    const hr_ergonomics_options *options = &subject->options;
    hr_ergonomics chosen;
    hr_ergonomics_compute(host, options, &chosen);
    bool has_quota = hr_container_has_cpu_quota(limits);
    bool threads_known = chosen.collector <= HR_HOTSPOT_G1;
    const char *no_threads = threads_known ? NULL : "not derived for this collector";
    return (facts){{
        word("cpu_policy", hr_cpu_policy_name(options->cpu_policy), NULL),
        number("host_cpus", unless_zero(limits->host_cpus), NULL),
        number("cpu_request", unless_zero(subject->cpu_request_millicpus) / 1000, NULL),
        number("cpu_shares", unless_zero(limits->cpu_shares), NULL),
        number("cpu_limit",
               has_quota ? (double)limits->cpu_quota_us / (double)limits->cpu_period_us : NAN,
               has_quota ? NULL : "none"),
        bytes("memory_limit", unless_zero(limits->memory_limit_bytes),
              limits->memory_limit_bytes != 0 ? NULL : "none"),
        number("processors", chosen.processors, processor_reason(subject, &chosen)),
        number("io_workers", chosen.io_workers,
               set_or(options->io_workers, "Reactor's max(processors, 4)")),
        word("collector", hr_hotspot_collector_name(chosen.collector),
             collector_reason(subject, &chosen)),
        number("parallel_gc_threads", threads_known ? (double)chosen.parallel_gc_threads : NAN,
               no_threads),
        number("concurrent_gc_threads", threads_known ? (double)chosen.concurrent_gc_threads : NAN,
               no_threads),
        bytes("initial_heap", (double)chosen.initial_heap,
              set_or(options->initial_heap, "from InitialRAMPercentage")),
        bytes("max_heap", (double)chosen.max_heap,
              set_or(options->max_heap, "from MaxRAMPercentage and MinRAMPercentage")),
        bytes("usable_heap", (double)chosen.usable_heap, "Runtime.maxMemory()"),
        bytes("direct_limit", (double)chosen.direct_limit,
              set_or(options->direct_limit, "the usable heap, on top of the heap")),
        word("compressed_references", chosen.compressed_references ? "yes" : "no", NULL),
    }};
}

/* The subject on the smallest or the largest host that could run it. */
static hr_container host_at_extreme(const hr_subject *subject, bool most_cpus, bool most_memory) {
    hr_container host = subject->container;
    uint64_t millicpus = MAX(subject->cpu_request_millicpus, subject->cpu_limit_millicpus);
    if (host.host_cpus == 0) {
        host.host_cpus = most_cpus ? 1 << 20 : (uint32_t)MIN((millicpus + 999) / 1000, 1 << 20);
    }
    if (host.host_memory_bytes == 0) {
        host.host_memory_bytes = most_memory ? 1ULL << 50 : host.memory_limit_bytes ?: 1 << 28;
    }
    return host;
}

static void blank_differences(facts *known, const facts *other, const char *reason) {
    for (int i = 0; i < FACT_COUNT; i++) {
        fact *mine = &known->of[i];
        if (islessgreater(mine->number, other->of[i].number) ||
            (mine->text != NULL && g_strcmp0(mine->text, other->of[i].text) != 0)) {
            *mine = word(mine->name, NULL, reason);
        }
    }
}

/* A fact that depends on what is not known of the host is left out, never guessed. */
static facts known_facts(const hr_subject *subject) {
    hr_container host = host_at_extreme(subject, true, true);
    facts known = facts_on_host(subject, &host);
    host = host_at_extreme(subject, true, false);
    facts other = facts_on_host(subject, &host);
    blank_differences(&known, &other, "depends on the node: give --host-memory");
    host = host_at_extreme(subject, false, true);
    other = facts_on_host(subject, &host);
    blank_differences(&known, &other, "depends on the node: give --host-cpus");
    return known;
}

static void warn_about_memory(hr_subject *subject) {
    hr_container host = host_at_extreme(subject, false, false);
    hr_ergonomics chosen;
    hr_ergonomics_compute(&host, &subject->options, &chosen);
    uint64_t limit = host.memory_limit_bytes;
    if (limit != 0 && chosen.max_heap + chosen.direct_limit > limit) {
        g_autofree char *heap = hr_format_quantity((double)chosen.max_heap, HR_UNIT_BYTES);
        g_autofree char *direct = hr_format_quantity((double)chosen.direct_limit, HR_UNIT_BYTES);
        g_autofree char *allowed = hr_format_quantity((double)limit, HR_UNIT_BYTES);
        hr_subject_warn(subject,
                        "the heap (%s) and the direct limit (%s) together exceed the memory limit "
                        "(%s), so the kernel may kill the process before either is full; lower "
                        "-XX:MaxDirectMemorySize or the heap",
                        heap, direct, allowed);
    }
    if (subject->options.max_heap != 0 &&
        subject->options.initial_heap > subject->options.max_heap) {
        hr_subject_warn(subject, "-Xms is above -Xmx, so the JVM will not start; lower -Xms");
    }
}

static void warn_about_processors(hr_subject *subject) {
    const hr_ergonomics_options *options = &subject->options;
    bool jdk11 = options->cpu_policy == HR_CPU_POLICY_JDK11;
    if (!jdk11 && options->prefer_lower_cpu_count) {
        hr_subject_warn(subject, "JDK 21 and later do not start with "
                                 "PreferContainerQuotaForCPUCount; remove it");
    }
    if (subject->cpu_request_millicpus == 0 || subject->cpu_limit_millicpus != 0 ||
        options->active_processors != 0 || options->ignore_container) {
        return;
    }
    if (!jdk11 || subject->container.cpu_shares == HR_DEFAULT_CPU_SHARES) {
        hr_subject_warn(subject,
                        "%s, so thread pools are sized for the whole node; set a CPU limit or "
                        "-XX:ActiveProcessorCount",
                        jdk11 ? "a request of 1 CPU is 1024 shares, which jdk11 reads as unset"
                              : "this policy ignores the CPU request (jdk11 would not)");
    }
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

static void append_for_people(GString *out, const hr_subject *subject) {
    facts known = known_facts(subject);
    g_autoptr(hr_table) table = hr_table_new("setting", "value", "why", NULL);
    for (const fact *item = known.of; item < known.of + FACT_COUNT; item++) {
        if (item->text != NULL || !isnan(item->number) || item->reason != NULL) {
            hr_table_add_text(table, item->name);
            add_value(table, item);
            hr_table_add_text(table, item->reason);
        }
    }
    hr_append_terminal(out, subject->name);
    g_string_append_c(out, '\n');
    hr_table_render(table, HR_FORMAT_TEXT, out);
    g_auto(GStrv) warnings = g_strsplit(subject->warnings ?: "", "\n", -1);
    for (char **line = warnings; *line != NULL; line++) {
        g_string_append(out, "warning: ");
        hr_append_terminal(out, *line);
        g_string_append_c(out, '\n');
    }
}

static void append_as_rows(GString *out, const GPtrArray *subjects, hr_format format) {
    g_autoptr(hr_table) table = hr_table_new("container", NULL);
    facts first = known_facts(subjects->pdata[0]);
    for (int i = 0; i < FACT_COUNT; i++) {
        hr_table_add_column(table, first.of[i].name);
    }
    hr_table_add_column(table, "warnings");
    for (unsigned row = 0; row < subjects->len; row++) {
        const hr_subject *subject = subjects->pdata[row];
        facts known = known_facts(subject);
        hr_table_add_text(table, subject->name);
        for (int i = 0; i < FACT_COUNT; i++) {
            add_value(table, &known.of[i]);
        }
        hr_table_add_text(table, subject->warnings);
    }
    hr_table_render(table, format, out);
}

char *hr_subjects_render(const GPtrArray *subjects, hr_format format) {
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < subjects->len; i++) {
        warn_about_processors(subjects->pdata[i]);
        warn_about_memory(subjects->pdata[i]);
        if (format == HR_FORMAT_TEXT) {
            g_string_append(out, i > 0 ? "\n" : "");
            append_for_people(out, subjects->pdata[i]);
        }
    }
    if (format != HR_FORMAT_TEXT) {
        append_as_rows(out, subjects, format);
    }
    return g_string_free(out, FALSE);
}
