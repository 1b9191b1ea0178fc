#include "registry.h"

#include "descriptors/words.h"

#include <heaprig/collectors.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static const hr_bench_host malloc_host = {.strategies = HR_MALLOC_STRATEGIES, .rank = 2};

static const hr_bench_axis common_axes[] = {
    {.name = "threads",
     .description = "Threads; by default one for each available processor",
     .minimum = 1,
     .maximum = MOST_THREADS},
    {.name = "cpu_policy",
     .description = "Whose rule turns the cgroup's settings into a processor count",
     .type = HR_BENCH_CHOICE,
     .default_value = "jdk21",
     .choices = HR_CPU_POLICY_NAMES},
    {.name = "active_processors",
     .description = "Overrides the processor count; 0 does not",
     .maximum = HR_MOST_PROCESSORS},
    {.name = "host_cpus",
     .description = "The host's CPU count as the runtime is told it",
     .minimum = 1,
     .maximum = HR_MOST_PROCESSORS},
};

static hr_benchmark *definitions;
static size_t definition_count;

void hr_bench_register(const hr_benchmark *benchmark) {
    static size_t capacity;
    if (definition_count == capacity) {
        capacity = capacity ? 2 * capacity : 64;
        hr_benchmark *grown = reallocarray(definitions, capacity, sizeof *grown);
        if (!grown) {
            perror("registering a benchmark");
            abort();
        }
        definitions = grown;
    }
    hr_benchmark *added = &definitions[definition_count++];
    *added = *benchmark;
    added->name = added->name ? added->name : "";
    added->host = added->host ? added->host : &malloc_host;
    added->strategies = added->strategies ? added->strategies : added->host->strategies;
    added->granule = added->granule ? added->granule : 1;
}

static int by_name_and_rank(const void *left_definition, const void *right_definition) {
    const hr_benchmark *left = left_definition;
    const hr_benchmark *right = right_definition;
    int order = strcmp(left->name, right->name);
    return order ? order : left->host->rank - right->host->rank;
}

static bool overlap(const hr_benchmark *left, const hr_benchmark *right) {
    const char *strategies = left->strategies;
    hr_word strategy;
    while (left->variant == right->variant && left->host->is_audited == right->host->is_audited &&
           hr_words_next(&strategies, &strategy)) {
        if (hr_words_have(right->strategies, strategy.text)) {
            return true;
        }
    }
    return false;
}

static const char *fault_of(const hr_benchmark *first, const hr_benchmark *definition) {
    if (!*definition->name) {
        return "has no .name";
    }
    if (!definition->run) {
        return "has no .run";
    }
    if (definition->host->rank == HR_GUEST_RANK &&
        hr_strategy_named(definition->strategies).role != HR_ROLE_USERS) {
        return "has a strategy of your own with the name of a shipped one; rename yours";
    }
    for (size_t i = 0; i < HR_BENCH_MOST_PARAMETERS && definition->parameters[i].name; i++) {
        if (!definition->parameters[i].default_value) {
            return "has a parameter with no default value";
        }
        if (definition->parameters[i].type > HR_BENCH_HEAP) {
            return "has a parameter that is not a count, bytes or a choice";
        }
    }
    for (const hr_benchmark *earlier = first; earlier < definition; earlier++) {
        if (overlap(earlier, definition)) {
            return "is defined twice; give each its own name";
        }
    }
    return NULL;
}

static void inherit(hr_benchmark *definition, const hr_benchmark *first) {
    hr_benchmark own = *definition;
    *definition = *first;
    definition->host = own.host;
    definition->strategies = own.strategies;
    definition->variant = own.variant;
}

const char *hr_registry_seal(void) {
    if (definition_count == 0) {
        return "this suite has no benchmarks; define one with HR_BENCHMARK";
    }
    qsort(definitions, definition_count, sizeof *definitions, by_name_and_rank);
    const hr_benchmark *first = definitions;
    for (hr_benchmark *each = definitions; each < definitions + definition_count; each++) {
        if (strcmp(each->name, first->name) != 0) {
            first = each;
        }
        if (!each->run && each != first) {
            inherit(each, first);
        }
        const char *fault = fault_of(first, each);
        if (fault) {
            static char message[256];
            snprintf(message, sizeof message, "benchmark \"%s\" %s", each->name, fault);
            return message;
        }
    }
    return NULL;
}

bool hr_registry_next(hr_definitions *group) {
    const hr_benchmark *end = definitions + definition_count;
    group->items = group->items ? group->items + group->count : definitions;
    group->count = 0;
    while (group->items + group->count < end &&
           strcmp(group->items[group->count].name, group->items->name) == 0) {
        group->count++;
    }
    return group->count > 0;
}

const hr_bench_axis *hr_definition_axis(const hr_benchmark *definition, const char *strategy,
                                        size_t position) {
    const struct {
        const hr_bench_axis *axes;
        size_t most;
    } lists[] = {
        {definition->parameters, HR_BENCH_MOST_PARAMETERS},
        {definition->host->axes, definition->host->axes ? SIZE_MAX : 0},
        {common_axes, sizeof common_axes / sizeof *common_axes},
    };
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (size_t i = 0; i < lists[list].most && lists[list].axes[i].name; i++) {
            const hr_bench_axis *axis = &lists[list].axes[i];
            bool applies = (!axis->strategies || hr_words_have(axis->strategies, strategy)) &&
                           (list == 0 || !hr_words_have(definition->ignored_axes, axis->name));
            if (applies && position-- == 0) {
                return axis;
            }
        }
    }
    return NULL;
}

hr_strategy hr_definition_strategy(const hr_benchmark *definition, const char *name) {
    const hr_bench_host *host = definition->host;
    hr_strategy strategy = hr_strategy_named(name);
    if (host == &malloc_host && strategy.role == HR_ROLE_OURS) {
        strategy = (hr_strategy){.name = name}; /* only the name is the same */
    }
    hr_collector_kind collector = hr_collector_named(name);
    if (host != &malloc_host && collector != HR_COLLECTOR_COUNT) {
        strategy.role = HR_ROLE_OURS;
        strategy.description = hr_collector_describe(collector).description;
    }
    strategy.description = host->description ?: strategy.description;
    strategy.is_guest = host->rank == HR_GUEST_RANK;
    strategy.is_jvm = host->launch_jvm != NULL;
    strategy.unavailable = host->unavailable ? host->unavailable(name) : NULL;
    strategy.warm_up_ns = host->warm_up_ns;
    return strategy;
}
