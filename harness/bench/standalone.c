#include "standalone.h"

#include "arguments.h"
#include "audit.h"
#include "calibrate.h"
#include "cell.h"
#include "descriptors/words.h"
#include "system.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Google Benchmark would run a benchmark that mostly waits for minutes. */
static const double longest_trial_ns = 2e9;

typedef struct entry {
    struct entry *next;
    const hr_benchmark *definition;
    hr_word strategy;
} entry;

static char **settings;

/* Google Benchmark asks for ever more iterations. The trial before says how many can be run. */
static hr_shim_result run_iterations(const void *context, uint64_t iterations) {
    static const entry *last_entry;
    static uint64_t last_iterations;
    static hr_outcome last;
    static const hr_metric operations_run = {.name = "operations"};
    const entry *chosen = context;
    hr_cell_select(chosen->definition->name, chosen->strategy.text, settings);
    double wanted = (double)iterations;
    if (chosen == last_entry) {
        double growth = fmin(hr_growth_that_fits(&last),
                             longest_trial_ns / (double)hr_time_span_ns(last.measured));
        wanted = fmin(wanted, (double)last.operations * (growth < 1.5 ? 1 : growth));
    }
    uint64_t fixed = chosen->definition->operations;
    uint64_t operations = fixed ? fixed : hr_trial_whole_operations(wanted);
    if (chosen != last_entry || operations != last.operations || iterations <= last_iterations) {
        hr_audit_run(operations, &last);
        if (last.status == HR_CELL_OK) {
            hr_trial_run_forked(operations, 0, &last);
        }
        hr_outcome_add(&last, &operations_run, (double)operations);
    }
    last_entry = last.status == HR_CELL_OK ? chosen : NULL;
    last_iterations = iterations;
    return hr_outcome_result(&last);
}

/* Only the malloc that this process was started with can be measured, so it gives the name. */
static void register_entry(const entry *added) {
    const char *strategy = added->strategy.text;
    const char *provider = hr_malloc_provider();
    if (strcmp(strategy, hr_system_malloc()->name) == 0 && provider &&
        !strstr(provider, "/libc.so")) {
        strategy = basename(provider);
    }
    char name[512];
    snprintf(name, sizeof name, "%s/strategy:%s", added->definition->name, strategy);
    hr_shim_register(name, run_iterations, added, 0);
}

static bool runs_here(const hr_benchmark *definition, const char *strategy) {
    hr_strategy described = hr_definition_strategy(definition, strategy);
    return !described.is_jvm && !described.unavailable &&
           (!described.libraries || described.name == hr_system_malloc()->name);
}

static bool is_listed(const entry *entries, const char *name, const char *strategy) {
    for (; entries && strcmp(entries->definition->name, name) == 0; entries = entries->next) {
        if (strcmp(entries->strategy.text, strategy) == 0) {
            return true;
        }
    }
    return false;
}

static entry *add_entries(entry *entries, const hr_benchmark *definition) {
    hr_word strategy;
    for (const char *rest = definition->strategies; hr_words_next(&rest, &strategy);) {
        if (runs_here(definition, strategy.text) &&
            !is_listed(entries, definition->name, strategy.text)) {
            entry *added = malloc(sizeof *added);
            if (!added) {
                hr_bench_fail("out of memory");
            }
            *added = (entry){entries, definition, strategy};
            register_entry(added);
            entries = added;
        }
    }
    return entries;
}

static void check_setting(const entry *entries, char *setting) {
    for (; entries; entries = entries->next) {
        const hr_bench_axis *axis;
        for (size_t i = 0;
             (axis = hr_definition_axis(entries->definition, entries->strategy.text, i)); i++) {
            if (hr_argument((char *[]){setting, NULL}, axis->name)) {
                return;
            }
        }
    }
    hr_bench_fail("unknown argument \"%s\"; give Google Benchmark's flags (see --help) or "
                  "AXIS=VALUE, such as threads=2",
                  setting);
}

int hr_standalone_main(int argument_count, char **arguments) {
    hr_shim_initialize(&argument_count, arguments);
    arguments[argument_count] = NULL;
    settings = arguments + 1;
    entry *entries = NULL;
    for (hr_definitions definitions = {0}; hr_registry_next(&definitions);) {
        for (size_t i = 0; i < definitions.count; i++) {
            entries = add_entries(entries, &definitions.items[i]);
        }
    }
    for (char **setting = settings; *setting; setting++) {
        check_setting(entries, *setting);
    }
    size_t matched = hr_shim_run();
    for (entry *next; entries; entries = next) {
        next = entries->next;
        free(entries);
    }
    return matched > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
