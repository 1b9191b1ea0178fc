/* The JVM arguments that bear on ergonomics. */
#include <heaprig/ergonomics.h>

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum flag_kind {
    SIZE,
    COUNT,
    FRACTION,
    ALIGNMENT,
    REGION,
    PERCENTAGE,
    SWITCH,
    NEGATED_SWITCH,
    COLLECTOR
} flag_kind;

typedef struct flag_rule {
    const char *name; /* a switch's bare name; otherwise all that comes before the value */
    flag_kind kind;
    size_t target; /* the field's offset in the options, or the collector */
} flag_rule;

#define FIELD(name) offsetof(hr_ergonomics_options, name)

static const flag_rule rules[] = {
    {"-Xmx", SIZE, FIELD(max_heap)},
    {"-Xms", SIZE, FIELD(initial_heap)},
    {"-XX:MaxHeapSize=", SIZE, FIELD(max_heap)},
    {"-XX:InitialHeapSize=", SIZE, FIELD(initial_heap)},
    {"-XX:MaxRAM=", SIZE, FIELD(max_ram)},
    {"-XX:MaxDirectMemorySize=", SIZE, FIELD(direct_limit)},
    {"-XX:InitialRAMPercentage=", PERCENTAGE, FIELD(initial_ram_percentage)},
    {"-XX:MinRAMPercentage=", PERCENTAGE, FIELD(min_ram_percentage)},
    {"-XX:MaxRAMPercentage=", PERCENTAGE, FIELD(max_ram_percentage)},
    {"-XX:InitialRAMFraction=", FRACTION, FIELD(initial_ram_fraction)},
    {"-XX:MinRAMFraction=", FRACTION, FIELD(min_ram_fraction)},
    {"-XX:MaxRAMFraction=", FRACTION, FIELD(max_ram_fraction)},
    {"-XX:ObjectAlignmentInBytes=", ALIGNMENT, FIELD(object_alignment)},
    {"-XX:G1HeapRegionSize=", REGION, FIELD(g1_region_size)},
    {"-XX:ActiveProcessorCount=", COUNT, FIELD(active_processors)},
    {"-XX:ParallelGCThreads=", COUNT, FIELD(parallel_gc_threads)},
    {"-XX:ConcGCThreads=", COUNT, FIELD(concurrent_gc_threads)},
    {"-Dreactor.netty.ioWorkerCount=", COUNT, FIELD(io_workers)},
    {"UseContainerSupport", NEGATED_SWITCH, FIELD(ignore_container)},
    {"PreferContainerQuotaForCPUCount", NEGATED_SWITCH, FIELD(prefer_lower_cpu_count)},
    {"UseCompressedOops", NEGATED_SWITCH, FIELD(uncompressed_references)},
    {"UseCompressedOops", SWITCH, FIELD(compressed_references)},
    {"AlwaysActAsServerClassMachine", SWITCH, FIELD(always_server_class)},
    {"NeverActAsServerClassMachine", SWITCH, FIELD(never_server_class)},
    {"AggressiveHeap", COLLECTOR, HR_HOTSPOT_PARALLEL},
    {"UseSerialGC", COLLECTOR, HR_HOTSPOT_SERIAL},
    {"UseParallelGC", COLLECTOR, HR_HOTSPOT_PARALLEL},
    {"UseG1GC", COLLECTOR, HR_HOTSPOT_G1},
    {"UseZGC", COLLECTOR, HR_HOTSPOT_ZGC},
    {"UseShenandoahGC", COLLECTOR, HR_HOTSPOT_SHENANDOAH},
};

/* Decimal or 0x digits, then at most one of k, m, g and t. */
static bool parse_size(const char *text, uint64_t *out) {
    static const char suffixes[] = "kmgt";
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *suffix = *end == '\0' ? NULL : strchr(suffixes, tolower((unsigned char)*end));
    int shift = suffix == NULL ? 0 : 10 * (int)(suffix - suffixes + 1);
    *out = value << shift;
    return isdigit((unsigned char)text[0]) && errno == 0 && end[suffix != NULL] == '\0' &&
           value <= (UINT64_MAX >> 2) >> shift;
}

/* Not strtod, whose decimal point follows the locale. */
static bool parse_percentage(const char *text, double *out) {
    double digits = 0;
    double scale = 1;
    const char *point = strchr(text, '.');
    for (const char *at = text; *at != '\0'; at++) {
        if (isdigit((unsigned char)*at)) {
            digits = digits * 10 + (*at - '0');
            scale *= point != NULL && at > point ? 10 : 1;
        } else if (at != point) {
            return false;
        }
    }
    /* Zero would mean the default, so an explicit 0 becomes a share too small to matter. */
    *out = digits > 0 ? digits / scale : 1e-30;
    return isdigit((unsigned char)text[0]) && *out <= 100;
}

/* Zero in a field means the default, which an explicit 0 means only to a few options. */
static hr_jvm_flag_result judge_number(const flag_rule *rule, uint64_t number) {
    bool power_of_two = (number & (number - 1)) == 0;
    bool covered = number != 0 || rule->target == FIELD(active_processors) ||
                   rule->target == FIELD(initial_heap);
    if ((rule->kind == FRACTION && number == 0) ||
        (rule->kind == ALIGNMENT && (!power_of_two || number < 8 || number > 256)) ||
        (rule->kind != SIZE && rule->kind != REGION && number > INT32_MAX)) {
        return HR_JVM_FLAG_BAD_VALUE;
    }
    if (rule->kind == COUNT && number > HR_MOST_PROCESSORS) {
        covered = false;
    } else if (rule->kind == REGION) {
        covered = power_of_two && number >= 1 << 20 && number <= 32 << 20;
    }
    return covered ? HR_JVM_FLAG_APPLIED : HR_JVM_FLAG_NOT_COVERED;
}

static hr_jvm_flag_result apply_value(const flag_rule *rule, const char *text, void *field) {
    if (rule->kind == PERCENTAGE) {
        /* JDKs differ on .5, 75. and 7e1. */
        size_t length = strspn(text, "0123456789.eE");
        if (length > 0 && text[length] == '\0' &&
            (text[0] == '.' || text[length - 1] == '.' || strpbrk(text, "eE") != NULL)) {
            return HR_JVM_FLAG_NOT_COVERED;
        }
        double percentage = 0;
        if (!parse_percentage(text, &percentage)) {
            return HR_JVM_FLAG_BAD_VALUE;
        }
        *(double *)field = percentage;
        return HR_JVM_FLAG_APPLIED;
    }
    uint64_t number = 0;
    if (!(rule->kind == COUNT && strcmp(text, "-1") == 0) && !parse_size(text, &number)) {
        return HR_JVM_FLAG_BAD_VALUE;
    }
    hr_jvm_flag_result result = judge_number(rule, number);
    if (result == HR_JVM_FLAG_APPLIED && (rule->kind == SIZE || rule->kind == REGION)) {
        *(uint64_t *)field = number;
    } else if (result == HR_JVM_FLAG_APPLIED) {
        *(uint32_t *)field = (uint32_t)number;
    }
    return result;
}

static void apply_switch(const flag_rule *rule, bool on, hr_ergonomics_options *options) {
    if (rule->kind != COLLECTOR) {
        *(bool *)((char *)options + rule->target) = on == (rule->kind == SWITCH);
    } else if (on) {
        options->collector = (hr_hotspot_collector)rule->target;
    } else if (options->collector == (hr_hotspot_collector)rule->target) {
        options->collector = HR_HOTSPOT_AUTOMATIC;
    }
}

hr_jvm_flag_result hr_ergonomics_apply_flag(hr_ergonomics_options *options, const char *flag) {
    bool is_switch = strncmp(flag, "-XX:+", 5) == 0 || strncmp(flag, "-XX:-", 5) == 0;
    hr_jvm_flag_result result = HR_JVM_FLAG_NOT_COVERED;
    for (const flag_rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
        size_t length = strlen(rule->name);
        if (rule->kind < SWITCH && strncmp(flag, rule->name, length) == 0) {
            return apply_value(rule, flag + length, (char *)options + rule->target);
        }
        if (rule->kind >= SWITCH && is_switch && strcmp(flag + 5, rule->name) == 0) {
            apply_switch(rule, flag[4] == '+', options);
            result = HR_JVM_FLAG_APPLIED;
        }
    }
    return result;
}
