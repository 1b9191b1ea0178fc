#include "placement/tuning.h"

#include <glib.h>
#include <glob.h>
#include <stdbool.h>

#define CPU "/devices/system/cpu/"
#define SET(value, files) "echo " value " | sudo tee /sys" files

typedef struct source {
    const char *files; /* a glob beneath sysfs */
    const char *good;  /* the texts that do no harm, as a regular expression */
    const char *cure;
} source;

typedef struct setting {
    const char *name;
    const char *good_value, *bad_value; /* NULL to show the file's own text */
    const char *harm;
    source sources[2];
} setting;

#define GOVERNORS CPU "cpu[0-9]*/cpufreq/scaling_governor"
#define HUGE_PAGES "/kernel/mm/transparent_hugepage/enabled"

static const setting settings[HR_TUNING_COUNT] = {
    {"governor",
     NULL,
     NULL,
     "the clock follows the load",
     {{GOVERNORS, "performance", SET("performance", GOVERNORS)}}},
    {"turbo",
     "off",
     "on",
     "the clock follows the heat and the number of busy cores",
     {{CPU "intel_pstate/no_turbo", "1", SET("1", CPU "intel_pstate/no_turbo")},
      {CPU "cpufreq/boost", "0", SET("0", CPU "cpufreq/boost")}}},
    {"smt",
     "off",
     "on",
     "other work may share a measured core",
     {{CPU "smt/active", "0", SET("off", CPU "smt/control")}}},
    {"huge pages",
     NULL,
     NULL,
     "heaps get small pages, unlike on most servers",
     {{HUGE_PAGES, "always|madvise", SET("madvise", HUGE_PAGES)}}},
};

/* Of a list of choices such as "always [madvise] never", the chosen one. */
static char *read_choice(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return NULL;
    }
    const char *bracket = strchr(text, '[');
    const char *start = bracket != NULL ? bracket + 1 : text;
    return g_strndup(start, strcspn(start, "]\n"));
}

/* One harmful file among many, such as one CPU's governor, decides. */
static void read_source(const char *sysfs, const setting *rule, const source *from,
                        hr_tuning *out) {
    g_autofree char *pattern = g_strconcat(sysfs, from->files, NULL);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && out->harm == NULL; i++) {
        g_autofree char *text = read_choice(found.gl_pathv[i]);
        if (text == NULL) {
            continue;
        }
        bool good = g_regex_match_simple(from->good, text, G_REGEX_ANCHORED, 0);
        g_strlcpy(out->value, (good ? rule->good_value : rule->bad_value) ?: text,
                  sizeof out->value);
        out->harm = good ? NULL : rule->harm;
        out->cure = good ? NULL : from->cure;
    }
    globfree(&found);
}

void hr_tuning_read(const char *sysfs, hr_tuning out[HR_TUNING_COUNT]) {
    for (int i = 0; i < HR_TUNING_COUNT; i++) {
        const setting *rule = &settings[i];
        out[i] = (hr_tuning){.name = rule->name};
        for (size_t s = 0; s < G_N_ELEMENTS(rule->sources) && rule->sources[s].files; s++) {
            read_source(sysfs, rule, &rule->sources[s], &out[i]);
        }
    }
}
