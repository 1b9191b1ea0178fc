/* The resident memory of a command together with its descendants, watched from outside. The kernel
 * keeps an exact peak only for single processes, so the sum is sampled. */
#include "meters/meters.h"
#include "protocol/protocol.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LEAST_INTERVAL_US = 10000, INTERVAL_IN_COSTS = 100, MOST_ANCESTORS = 4096 };

typedef struct {
    int64_t time_us;
    uint64_t bytes;
} point;

typedef struct {
    int64_t due_us;
    uint64_t peak_bytes;
    point points[HR_TIMELINE_ROWS];
    unsigned count;
    unsigned looks_per_point, looks; /* each point is the highest of so many looks */
} hr_footprint;

static bool descends_from(const char *entry, pid_t root) {
    pid_t ancestor = hr_parent_process(entry);
    for (int depth = 0; ancestor > 1 && ancestor != root && depth < MOST_ANCESTORS; depth++) {
        char name[16];
        g_snprintf(name, sizeof name, "%d", ancestor);
        ancestor = hr_parent_process(name);
    }
    return ancestor == root;
}

/* Under a subreaper a process never enters or leaves the tree, so strangers are remembered: by
 * their entry's inode, which unlike a process id is not used again. */
static GPtrArray *find_descendants(pid_t root) {
    static GHashTable *strangers;
    g_autoptr(GHashTable) earlier = strangers;
    strangers = g_hash_table_new(NULL, NULL);
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        void *inode = GSIZE_TO_POINTER(entry->d_ino);
        if ((earlier && g_hash_table_contains(earlier, inode)) ||
            !descends_from(entry->d_name, root)) {
            g_hash_table_add(strangers, inode);
        } else {
            g_ptr_array_add(found, g_strdup(entry->d_name));
        }
    }
    if (processes) {
        closedir(processes);
    }
    return found;
}

static uint64_t read_bytes(const char *process, const char *file, const char *label) {
    g_autofree char *path = g_build_filename("/proc", process, file, NULL);
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

/* Proportional sizes take a walk of the page tables, so they are read only when they can matter. */
static uint64_t resident_bytes(const GPtrArray *processes) {
    uint64_t largest = 0;
    uint64_t total = 0;
    for (unsigned i = 0; i < processes->len; i++) {
        uint64_t bytes = read_bytes(processes->pdata[i], "status", "\nVmRSS:");
        largest = MAX(largest, bytes);
        total += bytes;
    }
    if (total - largest <= largest / 100) {
        return total;
    }
    total = 0;
    for (unsigned i = 0; i < processes->len; i++) {
        total += read_bytes(processes->pdata[i], "smaps_rollup", "\nPss:");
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

static int64_t own_cpu_us(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

/* Looks are spaced so that they take at most 1% of the time. */
static int64_t watch(void *state, pid_t root) {
    hr_footprint *footprint = state;
    int64_t now_us = g_get_monotonic_time();
    if (!footprint->due_us) {
        footprint->due_us = now_us + LEAST_INTERVAL_US;
    }
    if (now_us >= footprint->due_us) {
        int64_t cpu_before_us = own_cpu_us();
        g_autoptr(GPtrArray) processes = find_descendants(root);
        uint64_t bytes = resident_bytes(processes);
        if (bytes) {
            record(footprint, (point){now_us, bytes});
        }
        int64_t cost_us = own_cpu_us() - cpu_before_us;
        footprint->due_us = now_us + MAX(LEAST_INTERVAL_US, INTERVAL_IN_COSTS * cost_us);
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
    ((hr_footprint *)state)->looks_per_point = 1;
    attempt->process.watch = attempt->job->workload->driver->is_command ? watch : NULL;
    attempt->process.watcher = state;
    return true;
}

/* A program that reports its own peak or timeline replaces these. */
static void stop(hr_attempt *attempt, void *state) {
    const hr_footprint *footprint = state;
    const hr_process *process = &attempt->process;
    hr_sample_set(attempt->sample, HR_METRIC(peak_rss),
                  (double)MAX(process->result.peak_rss_bytes, footprint->peak_bytes));
    if (process->has_result &&
        (attempt->with_timeline || attempt->job->cell->status == HR_CELL_OOM)) {
        attempt->sample->timeline = timeline_of(footprint, process->result.start_ns);
    }
}

const hr_meter hr_footprint_meter = {sizeof(hr_footprint), .begin = begin, .stop = stop};
