#include "options.h"

#include <string.h>

/* Each figure is computed once for each guess of each gap, which these keep within bounds. */
enum { MOST_STEPS = 256, MOST_GAPS = 32 };

/* Between them these move every figure that a later option has not fixed. */
#define NO_COLLECTOR                                                                               \
    "-XX:-UseSerialGC -XX:-UseParallelGC -XX:-UseG1GC -XX:-UseZGC -XX:-UseShenandoahGC "
static const char any_options[] =
    "-XX:ActiveProcessorCount=1\n-XX:ActiveProcessorCount=977\n-XX:-UseContainerSupport\n"
    "-Dreactor.netty.ioWorkerCount=977\n" NO_COLLECTOR "-XX:+UseSerialGC\n" NO_COLLECTOR
    "-XX:+UseParallelGC\n" NO_COLLECTOR "-XX:+UseG1GC\n" NO_COLLECTOR "-XX:+UseZGC\n" NO_COLLECTOR
    "-XX:+UseG1GC -XX:G1HeapRegionSize=32m\n"
    "-XX:ParallelGCThreads=977\n-XX:ConcGCThreads=1\n-XX:ParallelGCThreads=977 "
    "-XX:ConcGCThreads=2\n"
    "-Xms10m -Xmx62m\n-Xms10m\n-Xms900g -Xmx900g\n-Xmx900g\n-XX:SurvivorRatio=1\n"
    "-XX:MaxDirectMemorySize=977\n-XX:-UseCompressedOops\n-XX:ObjectAlignmentInBytes=256";

/* For an option whose value is unknown. Those that it would not take are passed over. */
static const char *const any_values[] = {"1", "2", "16", "97", "10m", "32m", "62m", "900g"};

typedef struct sorter {
    hr_launch *launch;
    hr_cpu_policy jdk;
    GArray *steps;
    unsigned gaps;
    bool experimental, diagnostic, lenient;
} sorter;

static void clear_step(void *step) {
    g_clear_pointer(&((hr_step *)step)->guesses, g_ptr_array_unref);
}

static GArray *steps_new(void) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(hr_step));
    g_array_set_clear_func(steps, clear_step);
    return steps;
}

static void add_step(GArray *steps, const char *text, hr_bearing bearing) {
    hr_step step = {text, bearing, NULL};
    if (bearing != HR_BEARS_ON_NOTHING && steps->len <= MOST_STEPS) {
        g_array_append_val(steps, step);
    }
}

/* Notes a value that the rules refuse, or do not cover. */
static hr_option_facts look_up(const sorter *self, const char *option) {
    hr_option_facts facts = hr_catalog_look_up(option, self->jdk);
    if (facts.bearing == HR_BEARS_BY_RULE) {
        hr_jvm_flag_result result = hr_ergonomics_apply_flag(&(hr_ergonomics_options){0}, option);
        bool is_property = g_str_has_prefix(option, "-D");
        facts.malformed |= result == HR_JVM_FLAG_BAD_VALUE && !is_property;
        facts.bearing = result == HR_JVM_FLAG_APPLIED ? facts.bearing : HR_BEARS_ON_ANYTHING;
    }
    if (facts.acceptance == HR_UNKNOWN_OPTION && facts.bearing != HR_PICKS_COLLECTOR) {
        facts.bearing = HR_BEARS_ON_ANYTHING;
    }
    return facts;
}

static GArray *read_guess(const sorter *self, const char *line) {
    GArray *steps = steps_new();
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        hr_option_facts facts = look_up(self, *word);
        bool unreadable = facts.malformed && strpbrk(*word, "$\1") != NULL;
        if (unreadable || (facts.acceptance != HR_REFUSED && !facts.malformed)) {
            add_step(steps, hr_launch_text(self->launch, "%s", *word),
                     unreadable && facts.bearing != HR_BEARS_ON_NOTHING ? HR_BEARS_ON_ANYTHING
                                                                        : facts.bearing);
        }
    }
    return steps;
}

static void add_gap(sorter *self, unsigned position, const char *what, const char *guesses) {
    if (++self->gaps > MOST_GAPS) {
        add_step(self->steps, what, HR_BEARS_ON_ANYTHING);
        return;
    }
    hr_step gap = {what, HR_BEARS_ON_NOTHING,
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_auto(GStrv) lines = g_strsplit(guesses ?: any_options, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_ptr_array_add(gap.guesses, read_guess(self, *line));
    }
    g_array_insert_val(self->steps, position, gap);
}

/* Unknown text that follows an option's name is taken to be its value, and no further option. */
static void add_partly_known(sorter *self, const char *option, const char *what) {
    int known = (int)(strchr(option, HR_PLACEHOLDER_START) - option);
    const char *equals = memchr(option, '=', (size_t)known);
    bool is_size = g_str_has_prefix(option, "-Xm") || g_str_has_prefix(option, "-Xss");
    int stem = equals != NULL ? (int)(equals - option) + 1 : is_size ? MIN(known, 4) : known;
    g_autoptr(GString) guesses = g_string_new(NULL);
    bool bears = false;
    for (size_t i = 0; i < G_N_ELEMENTS(any_values); i++) {
        g_autofree char *guess = g_strdup_printf("%.*s%s", stem, option, any_values[i]);
        hr_option_facts facts = look_up(self, guess);
        if (facts.bearing != HR_BEARS_ON_ANYTHING && !facts.malformed) {
            g_string_append_printf(guesses, "%s\n", guess);
            bears |= facts.bearing != HR_BEARS_ON_NOTHING;
        }
    }
    if (bears || guesses->len == 0) {
        add_gap(self, self->steps->len, what, bears ? guesses->str : NULL);
    }
}

/* NULL if the JVM takes the option. A gap before it may have unlocked it. */
static const char *refusal_of(const sorter *self, const hr_launch_item *item,
                              hr_option_facts facts) {
    hr_launch *launch = self->launch;
    const char *jdk = hr_cpu_policy_name(self->jdk);
    if (facts.acceptance == HR_REFUSED) {
        return hr_launch_text(
            launch, "%s has no option %s; remove it, or name another JDK with --cpu-policy", jdk,
            item->option);
    }
    if (facts.launcher_only && !item->via_launcher) {
        return hr_launch_text(launch, "%s works only on the command line or in JDK_JAVA_OPTIONS",
                              item->option);
    }
    if (facts.malformed) {
        return hr_launch_text(launch, "%s is malformed; %s", item->option,
                              strchr(item->option, '$')
                                  ? "only a shell replaces $NAME, and Kubernetes replaces $(NAME) "
                                    "only if that is defined earlier"
                              : strchr(item->option, ' ')
                                  ? "it is one argument, since only a shell splits text into words"
                                  : "sizes are whole, as in 512m or 4g, percentages run from 0 to "
                                    "100, and a switch has + or - and no value");
    }
    bool experimental = facts.acceptance == HR_EXPERIMENTAL && !self->experimental;
    bool diagnostic = facts.acceptance == HR_DIAGNOSTIC && !self->diagnostic;
    if ((experimental || diagnostic) && self->gaps == 0) {
        return hr_launch_text(launch, "under %s, %s must come after -XX:+Unlock%sVMOptions", jdk,
                              item->option, experimental ? "Experimental" : "Diagnostic");
    }
    return NULL;
}

static void note_switch(const char *option, const char *name, bool *value) {
    if (g_str_has_prefix(option, "-XX:") && option[4] != '\0' && g_str_equal(option + 5, name)) {
        *value = option[4] == '+';
    }
}

static void add_option(sorter *self, const hr_launch_item *item) {
    hr_launch *launch = self->launch;
    const char *option = item->option;
    bool is_flags_file = g_str_has_prefix(option, "-XX:Flags=");
    if (is_flags_file || g_str_has_prefix(option, "-XX:VMOptionsFile=")) {
        /* The JVM reads -XX:Flags before all other options. */
        add_gap(self, is_flags_file ? 0 : self->steps->len,
                hr_launch_text(launch, "the file of %s", option), NULL);
        return;
    }
    const char *unknown = hr_launch_unknown_in(launch, option);
    if (unknown != NULL && hr_catalog_look_up(option, self->jdk).acceptance != HR_REFUSED) {
        add_partly_known(self, option, unknown);
        return;
    }
    note_switch(option, "UnlockExperimentalVMOptions", &self->experimental);
    note_switch(option, "UnlockDiagnosticVMOptions", &self->diagnostic);
    hr_option_facts facts = look_up(self, option);
    const char *refusal = refusal_of(self, item, facts);
    if (refusal == NULL) {
        add_step(self->steps, option,
                 facts.acceptance == HR_UNKNOWN_OPTION ? HR_BEARS_ON_ANYTHING : facts.bearing);
    } else if (self->lenient && facts.acceptance == HR_REFUSED &&
               g_str_has_prefix(option, "-XX:")) {
        hr_launch_warn(launch, "%s ignores %s", hr_cpu_policy_name(self->jdk), option);
    } else if (self->lenient) {
        add_step(self->steps, option, HR_BEARS_ON_ANYTHING);
    } else {
        hr_launch_stop(launch, "%s", refusal);
    }
}

GArray *hr_options_sort(hr_launch *launch, hr_cpu_policy jdk) {
    sorter self = {.launch = launch, .jdk = jdk, .steps = steps_new()};
    /* The JVM looks for this one before it reads any other. */
    HR_EACH(const hr_launch_item, item, launch->items) {
        note_switch(item->option ?: "", "IgnoreUnrecognizedVMOptions", &self.lenient);
    }
    HR_EACH(const hr_launch_item, item, launch->items) {
        if (item->option != NULL) {
            add_option(&self, item);
        } else {
            add_gap(&self, self.steps->len, item->gap, item->guesses);
        }
    }
    if (self.steps->len > MOST_STEPS) {
        g_array_set_size(self.steps, 0);
        add_step(self.steps, "a list of more than 256 options", HR_BEARS_ON_ANYTHING);
    }
    return self.steps;
}
