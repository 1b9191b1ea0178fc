#include "cell.h"

#include "arguments.h"
#include "descriptors/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 32 };

typedef struct setting {
    const char *name;
    const char *text;
    uint64_t number;
    double multiple;
} setting;

static struct {
    hr_definitions definitions;
    const hr_benchmark *definition;
    bool is_audited;
    hr_word strategy;
    hr_bench bench;
    hr_ergonomics ergonomics;
    setting settings[MOST_AXES];
    size_t setting_count;
} cell;

static setting parse_setting(const hr_bench_axis *axis, const char *text) {
    setting parsed = {.name = axis->name, .text = text};
    if (axis->type == HR_BENCH_CHOICE) {
        int position = hr_words_find(axis->choices, text);
        if (position < 0) {
            hr_bench_fail("%s=%s: choose one of: %s", axis->name, text, axis->choices);
        }
        parsed.number = (uint64_t)position;
        return parsed;
    }
    if (axis->type == HR_BENCH_HEAP) {
        char *end;
        double multiple = strtod(text, &end);
        if (multiple > 0 && multiple < 1e6 && strcmp(end, "x") == 0) {
            parsed.multiple = multiple;
            return parsed;
        }
    }
    parsed.number = hr_argument_parse_number(axis->name, text);
    if (parsed.number < axis->minimum) {
        hr_bench_fail("%s=%s: the least is %" PRIu64, axis->name, text, axis->minimum);
    }
    if (axis->maximum && parsed.number > axis->maximum) {
        hr_bench_fail("%s=%s: the most is %" PRIu64, axis->name, text, axis->maximum);
    }
    return parsed;
}

static const setting *find_setting(const char *name) {
    for (size_t i = 0; i < cell.setting_count; i++) {
        if (strcmp(cell.settings[i].name, name) == 0) {
            return &cell.settings[i];
        }
    }
    return NULL;
}

static const setting *require_setting(const char *name) {
    const setting *found = find_setting(name);
    if (!found) {
        hr_bench_fail("%s has no parameter \"%s\"; add it to .parameters", cell.definition->name,
                      name);
    }
    return found;
}

static uint64_t number_or(const char *name, uint64_t otherwise) {
    const setting *found = find_setting(name);
    return found ? found->number : otherwise;
}

static hr_definitions find_benchmark(const char *name) {
    hr_definitions definitions = {0};
    while (hr_registry_next(&definitions)) {
        if (name && strcmp(definitions.items->name, name) == 0) {
            return definitions;
        }
    }
    hr_bench_fail("this suite has no benchmark \"%s\"", name ? name : "");
}

static const hr_benchmark *find_definition(const char *strategy, unsigned variant) {
    for (size_t i = 0; i < cell.definitions.count; i++) {
        const hr_benchmark *each = &cell.definitions.items[i];
        if (hr_words_have(each->strategies, strategy) &&
            each->host->is_audited == cell.is_audited &&
            (variant == HR_ANY_VARIANT || each->variant == HR_ANY_VARIANT ||
             each->variant == variant)) {
            return each;
        }
    }
    return NULL;
}

static void read_settings(char *const *arguments) {
    cell.setting_count = 0;
    const hr_bench_axis *axis;
    for (size_t i = 0; (axis = hr_definition_axis(cell.definition, cell.strategy.text, i)); i++) {
        const char *given = hr_argument(arguments, axis->name);
        const char *text = given ? given : axis->default_value;
        if (text && cell.setting_count < MOST_AXES) {
            cell.settings[cell.setting_count++] = parse_setting(axis, text);
        }
    }
}

hr_ergonomics_options hr_bench_processor_options(void) {
    hr_ergonomics_options options = {
        .active_processors = (uint32_t)number_or("active_processors", 0),
        .host_cpus = (uint32_t)number_or("host_cpus", 0),
    };
    const setting *policy = find_setting("cpu_policy");
    if (policy) {
        hr_cpu_policy_parse(policy->text, &options.cpu_policy);
    }
    return options;
}

static void compute_ergonomics(void) {
    hr_ergonomics_options options = hr_bench_processor_options();
    hr_container container;
    hr_container_detect(&container);
    hr_ergonomics_compute(&container, &options, &cell.ergonomics);
}

void hr_cell_select(const char *benchmark, const char *strategy, char *const *arguments) {
    cell.definitions = find_benchmark(benchmark);
    const char *names = strategy ?: cell.definitions.items->strategies;
    /* Any other preloaded library serves the same code as the system's malloc does. */
    if (strategy && hr_strategy_named(strategy).libraries &&
        !find_definition(strategy, HR_ANY_VARIANT)) {
        names = hr_system_malloc()->name;
    }
    hr_words_next(&names, &cell.strategy);
    cell.definition = find_definition(cell.strategy.text, HR_ANY_VARIANT);
    if (!cell.definition) {
        hr_bench_fail("%s has no strategy \"%s\"", benchmark, cell.strategy.text);
    }
    const char *unavailable =
        hr_definition_strategy(cell.definition, cell.strategy.text).unavailable;
    if (unavailable) {
        hr_bench_skip("%s", unavailable);
    }
    read_settings(arguments);
    compute_ergonomics();
    cell.bench = (hr_bench){.strategy = cell.strategy.text,
                            .threads = (unsigned)number_or("threads", hr_bench_processors())};
    if (cell.definition->host->has_one_thread && cell.bench.threads > 1) {
        hr_bench_skip("%s is for one thread only; set `threads` or `cores` to 1",
                      cell.strategy.text);
    }
}

void hr_cell_select_variant(unsigned variant) {
    cell.definition = find_definition(cell.strategy.text, variant);
    if (!cell.definition) {
        hr_bench_skip("%s was not built for this layout, poll and collector; build every variant "
                      "with heaprig_add_variants",
                      cell.definitions.items->name);
    }
}

bool hr_cell_select_audited(bool is_audited) {
    cell.is_audited = is_audited;
    const hr_benchmark *found = find_definition(cell.strategy.text, HR_ANY_VARIANT);
    cell.is_audited = is_audited && found;
    cell.definition = found ?: cell.definition;
    return found != NULL;
}

const hr_bench *hr_cell_bench(void) {
    return &cell.bench;
}

unsigned hr_bench_processors(void) {
    return cell.ergonomics.processors;
}

const hr_ergonomics *hr_cell_ergonomics(void) {
    return &cell.ergonomics;
}

const hr_benchmark *hr_bench_definition(void) {
    return cell.definition;
}

bool hr_bench_has(const char *axis) {
    return find_setting(axis) != NULL;
}

uint64_t hr_bench_parameter(const hr_bench *bench, const char *name) {
    (void)bench;
    return require_setting(name)->number;
}

const char *hr_bench_choice(const hr_bench *bench, const char *name) {
    (void)bench;
    return require_setting(name)->text;
}

uint64_t hr_bench_heap_bytes(const hr_bench *bench) {
    const setting *heap = find_setting("heap");
    double multiple = heap ? heap->multiple : cell.definition->heap_multiple;
    if (multiple == 0) {
        return heap ? heap->number : cell.definition->heap_per_thread * bench->threads;
    }
    if (!cell.definition->live_bytes) {
        hr_bench_skip("%s does not state its live size; give `heap` in bytes",
                      cell.definition->name);
    }
    return (uint64_t)(multiple * (double)cell.definition->live_bytes(bench));
}

uint64_t hr_bench_direct_limit(const hr_bench *bench) {
    (void)bench;
    uint64_t wanted = cell.definition->direct_limit;
    uint64_t implied = cell.ergonomics.direct_limit;
    return number_or("direct_limit", wanted < implied ? wanted : implied);
}
