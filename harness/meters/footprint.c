/* The resident memory of a program together with its descendants, watched from outside. The kernel
 * keeps an exact peak only for single processes, and counts a page in it once for each address that
 * it has. So sums are sampled, and so is a process that maps memory more than once. */
#include "meters/meters.h"
#include "meters/tree.h"
#include "protocol/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_INTERVAL_US = 10000, CLIMBING_INTERVAL_US = 2000, INTERVAL_IN_COSTS = 100 };

/* Aliased memory has no exact peak to fall back on. So it is looked at more often, and has no
 * figure if the looks saw less than this share of the kernel's inflated one. */
enum { ALIASED_INTERVAL_IN_COSTS = 25 };
static const double least_seen_share = 0.8;

/* Neighbouring segments of a library overlap by less. */
enum { LEAST_ALIAS_BYTES = 1 << 20 };

/* Mappings are read again when what they hold has changed by one part in so many. */
enum { CHANGE_PARTS = 32 };

typedef struct {
    int64_t time_us;
    uint64_t bytes;
} point;

/* A process's resident pages of files and shared memory, when its mappings were last read. */
typedef struct {
    uint64_t counted_bytes, most_counted_bytes; /* by the kernel */
    uint64_t once_bytes;                        /* with each aliased page counted once */
    bool has_aliases;
} backed_memory;

typedef struct {
    int64_t due_us;
    int64_t last_cost_us;
    uint64_t peak_bytes;
    uint64_t most_counted_bytes; /* the highest VmRSS of one process */
    GHashTable *backed;          /* a process's id to its backed_memory */
    bool saw_aliases;
    bool climbs; /* this look found aliased memory at a new height */
    point points[HR_TIMELINE_ROWS];
    unsigned count;
    unsigned looks_per_point, looks; /* each point is the highest of so many looks */
} hr_footprint;

typedef struct {
    uint64_t start, inode, offset, bytes;
    uint64_t resident_bytes, proportional_bytes, anonymous_bytes; /* only smaps has these */
} mapping;

static int by_file_and_offset(const void *left, const void *right) {
    const mapping *a = left;
    const mapping *b = right;
    return a->inode != b->inode ? (a->inode > b->inode) - (a->inode < b->inode)
                                : (a->offset > b->offset) - (a->offset < b->offset);
}

/* Those of files, from lines such as "7f00-7f80 rw-s 00000000 00:01 1042 /memfd:java_heap". */
static GArray *read_mappings(const char *process, const char *file) {
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(mapping));
    g_autofree char *text = hr_proc_read(process, file, NULL);
    mapping each = {0};
    for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        if (*rest == '-' || !lines) {
            g_array_append_vals(mappings, &each, each.inode != 0);
        }
        if (*rest == '-') {
            /* The kernel lists a mapping again if it has grown since the last read. */
            while (mappings->len &&
                   g_array_index(mappings, mapping, mappings->len - 1).start >= start) {
                g_array_set_size(mappings, mappings->len - 1);
            }
            each = (mapping){start, .bytes = strtoull(rest + 1, &rest, 16) - start};
            each.offset = strtoull(rest + strlen(" rw-s"), &rest, 16);
            each.inode = strtoull(strchrnul(rest + 1, ' '), NULL, 10);
        } else if (g_str_has_prefix(line, "Rss:")) {
            each.resident_bytes = hr_proc_bytes(line, ":");
        } else if (g_str_has_prefix(line, "Pss:")) {
            each.proportional_bytes = hr_proc_bytes(line, ":");
        } else if (g_str_has_prefix(line, "Anonymous:")) {
            each.anonymous_bytes = hr_proc_bytes(line, ":");
        }
    }
    g_array_sort(mappings, by_file_and_offset);
    return mappings;
}

/* Whether the process maps some part of a file twice. The mappings are not read at one instant,
 * so a file never counts for more than the part of it that is mapped. */
static bool find_aliases(const char *process, const char *file, uint64_t *once_bytes) {
    g_autoptr(GArray) mappings = read_mappings(process, file);
    const mapping *all = (mapping *)(void *)mappings->data;
    bool found = false;
    *once_bytes = 0;
    for (unsigned first = 0, i = 0; first < mappings->len; first = i) {
        uint64_t end = 0;
        uint64_t overlap = 0;
        mapping sum = {0};
        for (; i < mappings->len && all[i].inode == all[first].inode; i++) {
            overlap += end > all[i].offset ? MIN(end - all[i].offset, all[i].bytes) : 0;
            end = MAX(end, all[i].offset + all[i].bytes);
            sum.bytes += all[i].bytes;
            sum.resident_bytes += all[i].resident_bytes;
            sum.proportional_bytes += all[i].proportional_bytes;
            sum.anonymous_bytes += all[i].anonymous_bytes;
        }
        uint64_t bytes = overlap >= LEAST_ALIAS_BYTES ? sum.proportional_bytes : sum.resident_bytes;
        *once_bytes += MIN(bytes - MIN(sum.anonymous_bytes, bytes), sum.bytes - overlap);
        found |= overlap >= LEAST_ALIAS_BYTES;
    }
    return found;
}

/* smaps walks the page tables, so it is read only where maps shows aliases. */
static void inspect(hr_footprint *self, const char *process, backed_memory *known, uint64_t bytes) {
    known->counted_bytes = bytes;
    /* It stays set, as a process that is ending shows no mappings beside its last count. */
    known->has_aliases = known->has_aliases || find_aliases(process, "maps", &known->once_bytes);
    if (known->has_aliases) {
        find_aliases(process, "smaps", &known->once_bytes);
        self->saw_aliases = true;
        self->climbs |= bytes > known->most_counted_bytes;
    }
    known->most_counted_bytes = MAX(known->most_counted_bytes, bytes);
}

static uint64_t process_bytes(hr_footprint *self, const char *process) {
    g_autofree char *status = hr_proc_read(process, "status", NULL);
    uint64_t bytes = hr_proc_bytes(status, "\nRssFile:") + hr_proc_bytes(status, "\nRssShmem:");
    self->most_counted_bytes = MAX(self->most_counted_bytes, hr_proc_bytes(status, "\nVmRSS:"));
    backed_memory *known = g_hash_table_lookup(self->backed, process);
    if (!known) {
        known = g_new0(backed_memory, 1);
        g_hash_table_insert(self->backed, g_strdup(process), known);
    }
    if (MAX(bytes, known->counted_bytes) - MIN(bytes, known->counted_bytes) >
        MAX(known->counted_bytes / CHANGE_PARTS, LEAST_ALIAS_BYTES)) {
        inspect(self, process, known, bytes);
    }
    return (known->has_aliases ? known->once_bytes : bytes) + hr_proc_bytes(status, "\nRssAnon:");
}

/* Proportional sizes take a walk of the page tables, so they are read only when they can matter. */
static uint64_t resident_bytes(hr_footprint *self, const GPtrArray *processes) {
    uint64_t largest = 0;
    uint64_t total = 0;
    for (unsigned i = 0; i < processes->len; i++) {
        uint64_t bytes = process_bytes(self, processes->pdata[i]);
        largest = MAX(largest, bytes);
        total += bytes;
    }
    if (total - largest <= largest / 100) {
        return total;
    }
    total = 0;
    for (unsigned i = 0; i < processes->len; i++) {
        g_autofree char *sums = hr_proc_read(processes->pdata[i], "smaps_rollup", NULL);
        total += hr_proc_bytes(sums, "\nPss:");
    }
    return MAX(total, largest);
}

static point higher(point left, point right) {
    return right.bytes > left.bytes ? right : left;
}

static void record(hr_footprint *self, point now) {
    self->peak_bytes = MAX(self->peak_bytes, now.bytes);
    if (self->looks++ % self->looks_per_point) {
        self->points[self->count - 1] = higher(self->points[self->count - 1], now);
        return;
    }
    if (self->count == HR_TIMELINE_ROWS) {
        self->count /= 2;
        self->looks_per_point *= 2;
        for (unsigned i = 0; i < self->count; i++) {
            self->points[i] = higher(self->points[2 * i], self->points[2 * i + 1]);
        }
    }
    self->points[self->count++] = now;
}

/* Looks are spaced so that they take at most 1% of the time, going by the cheaper of the last two,
 * as one costly look would hide all of a short run. Aliased memory is followed closely while it
 * climbs, which it can do only so often. */
static int64_t watch(void *state, pid_t root) {
    hr_footprint *footprint = state;
    int64_t now_us = g_get_monotonic_time();
    if (!footprint->due_us) {
        footprint->due_us = now_us + LEAST_INTERVAL_US;
    }
    if (now_us >= footprint->due_us) {
        int64_t cpu_before_us = hr_own_cpu_us();
        footprint->climbs = false;
        g_autoptr(GPtrArray) processes = hr_descendants(root);
        uint64_t bytes = resident_bytes(footprint, processes);
        if (bytes) {
            record(footprint, (point){now_us, bytes});
        }
        int64_t cost_us = hr_own_cpu_us() - cpu_before_us;
        int64_t rest_us = MIN(cost_us, footprint->last_cost_us) *
                          (footprint->saw_aliases ? ALIASED_INTERVAL_IN_COSTS : INTERVAL_IN_COSTS);
        footprint->last_cost_us = cost_us;
        footprint->due_us = footprint->climbs ? g_get_monotonic_time() + CLIMBING_INTERVAL_US
                                              : now_us + MAX(LEAST_INTERVAL_US, rest_us);
    }
    return footprint->due_us;
}

/* NULL if the command ended before the second look. */
static json_object *timeline_of(const hr_footprint *footprint, uint64_t start_ns) {
    if (footprint->count < 2) {
        return NULL;
    }
    json_object *timeline = json_object_new_object();
    json_object *columns = hr_json_add_array(timeline, "columns");
    json_object_array_add(columns, hr_json_text("time_ns"));
    json_object_array_add(columns, hr_json_text("rss"));
    json_object *rows = hr_json_add_array(timeline, "rows");
    for (unsigned i = 0; i < footprint->count; i++) {
        const point *each = &footprint->points[i];
        json_object *row = json_object_new_array();
        json_object_array_add(
            row, json_object_new_int64(MAX(each->time_us * 1000 - (int64_t)start_ns, 0)));
        json_object_array_add(row, json_object_new_uint64(each->bytes));
        json_object_array_add(rows, row);
    }
    return timeline;
}

static bool begin(hr_attempt *attempt, void *state, GError **error G_GNUC_UNUSED) {
    hr_footprint *footprint = state;
    footprint->looks_per_point = 1;
    footprint->backed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    attempt->process.watch = attempt->job->workload->driver->reports_footprint ? NULL : watch;
    attempt->process.watcher = state;
    return true;
}

/* A program that reports its own peak replaces this one. */
static void stop(hr_attempt *attempt, void *state) {
    const hr_footprint *footprint = state;
    const hr_process *process = &attempt->process;
    double kernels_bytes = (double)process->result.peak_rss_bytes;
    if (!footprint->saw_aliases) {
        hr_sample_set(attempt->sample, HR_METRIC(peak_rss),
                      MAX(kernels_bytes, (double)footprint->peak_bytes));
    } else if ((double)footprint->most_counted_bytes >= least_seen_share * kernels_bytes) {
        hr_sample_set(attempt->sample, HR_METRIC(peak_rss), (double)footprint->peak_bytes);
    }
    if (process->has_result && attempt->job->workload->driver->is_command &&
        (attempt->with_timeline || attempt->job->cell->status == HR_CELL_OOM)) {
        attempt->sample->timeline = timeline_of(footprint, process->result.start_ns);
    }
}

static void clear(void *state) {
    g_hash_table_unref(((hr_footprint *)state)->backed);
}

const hr_meter hr_footprint_meter = {sizeof(hr_footprint), .begin = begin, .stop = stop,
                                     .clear = clear};
