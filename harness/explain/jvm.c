#include "jvm.h"

#define BIT(number) (1U << (number))
#define MIB ((uint64_t)1 << 20)

static bool is_off(const char *option) {
    return g_str_has_prefix(option, "-XX:-");
}

/* The steps that count: the guess in place of its gap, and no switch that a later one repeats. */
static GPtrArray *steps_of(hr_scenario scenario) {
    GPtrArray *all = g_ptr_array_new();
    for (unsigned i = 0; i < scenario.steps->len; i++) {
        hr_step *step = &g_array_index(scenario.steps, hr_step, i);
        if (step->guesses == NULL) {
            g_ptr_array_add(all, step);
        }
        for (unsigned j = 0; scenario.guess && i == scenario.position && j < scenario.guess->len;
             j++) {
            g_ptr_array_add(all, &g_array_index(scenario.guess, hr_step, j));
        }
    }
    g_autoptr(GHashTable) switches = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = all->len; i-- > 0;) {
        const char *text = ((const hr_step *)all->pdata[i])->text;
        if ((is_off(text) || g_str_has_prefix(text, "-XX:+")) &&
            !g_hash_table_add(switches, (char *)text + 5)) {
            g_ptr_array_remove_index(all, i);
        }
    }
    return all;
}

/* Returns the collectors that are turned off, as bits. */
static unsigned apply_steps(hr_launch *launch, const GPtrArray *steps, hr_jvm *jvm) {
    hr_ergonomics_options *options = &jvm->options;
    const char *picked_by = NULL;
    unsigned disabled = 0;
    HR_EACH(const hr_step, step, steps) {
        hr_hotspot_collector before = options->collector;
        if (step->bearing == HR_PICKS_COLLECTOR && is_off(step->text)) {
            g_autofree char *on = g_strconcat("-XX:+", step->text + 5, NULL);
            hr_ergonomics_options alone = {0};
            hr_ergonomics_apply_flag(&alone, on);
            disabled |= BIT(alone.collector);
        } else if (step->bearing != HR_BEARS_ON_ANYTHING &&
                   !(step->bearing == HR_BEARS_ON_DEFAULT_HEAP && is_off(step->text))) {
            hr_ergonomics_apply_flag(options, step->text);
        }
        if (options->collector != before && picked_by != NULL) {
            jvm->stop = hr_launch_text(launch, "%s and %s each choose a collector; remove one",
                                       picked_by, step->text);
        }
        picked_by = options->collector != before ? step->text : picked_by;
    }
    return disabled;
}

static const char *contradiction(hr_launch *launch, const hr_jvm *jvm, unsigned disabled) {
    const hr_ergonomics_options *options = &jvm->options;
    const hr_ergonomics *chosen = &jvm->chosen;
    if (options->collector == HR_HOTSPOT_AUTOMATIC && (disabled & BIT(chosen->collector))) {
        return hr_launch_text(launch,
                              "-XX:-Use%sGC turns off the default collector; choose another",
                              hr_hotspot_collector_name(chosen->collector));
    }
    if (options->max_heap != 0 && options->max_heap <= 2 * MIB) {
        return "-Xmx is 2 MiB or less; give it a unit, as in 512m";
    }
    if (options->initial_heap != 0 && options->initial_heap < MIB) {
        return "-Xms is below 1 MiB; give it a unit, as in 512m";
    }
    if (options->max_heap != 0 && options->initial_heap > options->max_heap) {
        return "-Xms is above -Xmx; lower -Xms";
    }
    if (options->cpu_policy == HR_CPU_POLICY_JDK11 &&
        chosen->concurrent_gc_threads > chosen->parallel_gc_threads) {
        return "-XX:ConcGCThreads is above ParallelGCThreads; lower it";
    }
    return NULL;
}

static const char *processor_reason(const hr_jvm *jvm) {
    static const char *const reasons[] = {
        [HR_PROCESSORS_FROM_HOST] = "every CPU that the process may run on",
        [HR_PROCESSORS_FROM_QUOTA] = "the CPU limit, rounded up",
        [HR_PROCESSORS_FROM_SHARES] = "the shares over 1024, rounded up",
        [HR_PROCESSORS_FROM_OVERRIDE] = "set by ActiveProcessorCount"};
    return jvm->options.ignore_container && jvm->options.active_processors == 0
               ? "container support is off"
               : reasons[jvm->chosen.processor_source];
}

static const char *collector_reason(const hr_jvm *jvm) {
    const hr_ergonomics_options *options = &jvm->options;
    if (options->collector != HR_HOTSPOT_AUTOMATIC || options->always_server_class ||
        options->never_server_class) {
        return "set by an option";
    }
    if (jvm->chosen.collector == HR_HOTSPOT_G1) {
        return "at least 2 processors and 1792 MiB";
    }
    return jvm->chosen.processors < 2 ? "one processor" : "less than 1792 MiB of memory";
}

static hr_jvm_figure figure(uint64_t value, uint64_t option, const char *otherwise) {
    return (hr_jvm_figure){false, value, option != 0 ? "set by an option" : otherwise};
}

static hr_jvm_figures figures_of(const hr_jvm *jvm) {
    const hr_ergonomics_options *options = &jvm->options;
    const hr_ergonomics *chosen = &jvm->chosen;
    hr_jvm_figures all = {{
        [HR_PROCESSORS] = figure(chosen->processors, 0, processor_reason(jvm)),
        [HR_IO_WORKERS] =
            figure(chosen->io_workers, options->io_workers, "Reactor's max(processors, 4)"),
        [HR_COLLECTOR] = figure(chosen->collector, 0, collector_reason(jvm)),
        [HR_PARALLEL_GC_THREADS] = figure(chosen->parallel_gc_threads, 0, NULL),
        [HR_CONCURRENT_GC_THREADS] = figure(chosen->concurrent_gc_threads, 0, NULL),
        [HR_INITIAL_HEAP] =
            figure(chosen->initial_heap, options->initial_heap, "from InitialRAMPercentage"),
        [HR_MAX_HEAP] = figure(chosen->max_heap, options->max_heap,
                               "from MaxRAMPercentage and MinRAMPercentage"),
        [HR_USABLE_HEAP] = figure(chosen->usable_heap, 0, "Runtime.maxMemory()"),
        [HR_DIRECT_LIMIT] = figure(chosen->direct_limit, options->direct_limit,
                                   "the usable heap, on top of the heap"),
        [HR_COMPRESSED_REFERENCES] = figure(chosen->compressed_references, 0, NULL),
    }};
    if (chosen->collector > HR_HOTSPOT_G1) {
        all.of[HR_PARALLEL_GC_THREADS] = all.of[HR_CONCURRENT_GC_THREADS] =
            (hr_jvm_figure){true, 0, "not derived for this collector"};
    }
    return all;
}

/* The figures, as bits, that an option which the rules do not follow may change. */
static unsigned reach_of(const hr_step *step, const hr_jvm *jvm) {
    const hr_ergonomics_options *options = &jvm->options;
    bool parallel = jvm->chosen.collector == HR_HOTSPOT_PARALLEL;
    bool has_survivors = parallel || jvm->chosen.collector == HR_HOTSPOT_SERIAL;
    unsigned usable = BIT(HR_USABLE_HEAP) | (options->direct_limit ? 0 : BIT(HR_DIRECT_LIMIT));
    unsigned sizes = usable | BIT(HR_INITIAL_HEAP) | BIT(HR_MAX_HEAP);
    unsigned initial = options->initial_heap ? 0 : BIT(HR_INITIAL_HEAP);
    unsigned maximum =
        options->max_heap ? 0 : usable | BIT(HR_MAX_HEAP) | BIT(HR_COMPRESSED_REFERENCES);
    switch (step->bearing) {
    case HR_BEARS_ON_PARALLEL_SPACES:
        return parallel ? usable : jvm->chosen.collector == HR_HOTSPOT_SHENANDOAH ? sizes : 0;
    case HR_BEARS_ON_SURVIVORS:
        return has_survivors ? usable : 0;
    case HR_BEARS_ON_YOUNG_SIZE:
        return initial | (has_survivors ? usable | (maximum & sizes) : 0);
    case HR_BEARS_ON_DEFAULT_HEAP:
        return is_off(step->text)
                   ? 0
                   : initial | maximum | (maximum ? sizes : 0) | (parallel ? usable : 0);
    case HR_BEARS_ON_PAGES:
        return is_off(step->text) ? 0 : sizes;
    case HR_BEARS_ON_COLLECTOR:
        return is_off(step->text) ? 0 : ~(BIT(HR_PROCESSORS) | BIT(HR_IO_WORKERS));
    case HR_BEARS_ON_ANYTHING:
        return ~0U;
    default:
        return 0;
    }
}

static void name_option(hr_launch *launch, const hr_step *step) {
    const char *nearest =
        step->bearing == HR_BEARS_ON_ANYTHING ? hr_catalog_nearest(step->text) : NULL;
    if (nearest != NULL) {
        hr_launch_warn(
            launch,
            "not understood: %s; did you mean %s? No JVM starts with an option that it lacks",
            step->text, nearest);
    } else {
        hr_launch_warn(launch, "not understood: %s; the figures that it may change are left out",
                       step->text);
    }
}

hr_jvm hr_jvm_start(hr_launch *launch, hr_cpu_policy jdk, const hr_container *host,
                    hr_scenario scenario) {
    hr_jvm jvm = {.options.cpu_policy = jdk};
    g_autoptr(GPtrArray) steps = steps_of(scenario);
    unsigned disabled = apply_steps(launch, steps, &jvm);
    hr_ergonomics_compute(host, &jvm.options, &jvm.chosen);
    jvm.figures = figures_of(&jvm);
    unsigned withheld = 0;
    HR_EACH(const hr_step, step, steps) {
        unsigned reach = reach_of(step, &jvm);
        for (int id = 0; id < HR_FIGURE_COUNT; id++) {
            if (reach & ~withheld & BIT(id)) {
                jvm.figures.of[id] = (hr_jvm_figure){
                    true, 0, hr_launch_text(launch, "not understood: %s", step->text)};
            }
        }
        withheld |= reach;
        if (reach != 0 && scenario.warn) {
            name_option(launch, step);
        }
    }
    if (!(withheld & BIT(HR_COLLECTOR))) {
        jvm.stop = jvm.stop ?: contradiction(launch, &jvm, disabled);
    }
    return jvm;
}
