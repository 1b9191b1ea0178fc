#include "witness/fingerprint.h"

#include "job/inputs.h"
#include "process/prefix.h"
#include "symbols/symbols.h"
#include "witness/data.h"

#include <stdlib.h>
#include <string.h>

#include <xxhash.h>

#define LIBRARY_PREFIX "benchmark::"

enum { MOST_KEPT_IMAGES = 8, LINE_BYTES = 64, WIDEST_ALIGNMENT = 16 };

typedef enum { TIMED, UNTIMED, REGISTRY, ROLES } role;

/* A file that code ran from. */
typedef struct {
    const char *path;
    GHashTable *executed[ROLES]; /* from an address to the sum of what it calls in other files */
    const hr_image *image;       /* NULL if only the whole file can be compared */
} object;

typedef struct {
    uint64_t of[ROLES];
    uint64_t shape, files, code_offsets, data_offsets;
} hashes;

static uint64_t hash_text(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

static void free_object(void *item) {
    for (role each = 0; each < ROLES; each++) {
        g_hash_table_unref(((object *)item)->executed[each]);
    }
    g_free(item);
}

static GHashTable *kept_images(void) {
    static GHashTable *images;
    return images =
               images ?: g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hr_image_free);
}

/* The system's libraries choose their paths by the alignment of what they are given. */
static object *object_of(GHashTable *objects, const char *path) {
    object *found = g_hash_table_lookup(objects, path);
    if (found) {
        return found;
    }
    found = g_new(object, 1);
    *found = (object){.path = path};
    for (role each = 0; each < ROLES; each++) {
        found->executed[each] = g_hash_table_new(NULL, NULL);
    }
    if (!hr_is_system_object(path)) {
        void *contents = (void *)hr_fingerprint(path);
        if (!g_hash_table_contains(kept_images(), contents)) {
            g_hash_table_insert(kept_images(), contents, hr_image_read(path));
        }
        found->image = g_hash_table_lookup(kept_images(), contents);
    }
    g_hash_table_insert(objects, (void *)path, found);
    return found;
}

/* ---- What ran ---- */

static GHashTable *find_timed_functions(const hr_execution *execution) {
    GHashTable *functions = g_hash_table_new(NULL, NULL);
    for (guint d = 0; d < execution->dumps->len; d++) {
        const hr_dump *dump = execution->dumps->pdata[d];
        for (guint c = 0; dump->is_timed && c < dump->contexts->len; c++) {
            const hr_context *context = dump->contexts->pdata[c];
            if (context->spots->len) {
                g_hash_table_add(functions, (void *)context->function);
            }
        }
    }
    return functions;
}

/* The calls that it makes to describe benchmarks, if it registers or sets up one. */
static uint64_t count_registrations(const hr_context *context) {
    uint64_t count = 0;
    bool registers = false;
    for (guint i = 0; i < context->calls->len; i++) {
        const hr_call *call = &g_array_index(context->calls, hr_call, i);
        if (g_str_has_prefix(call->callee, LIBRARY_PREFIX)) {
            count += call->count;
            g_autofree char *callee = g_strndup(call->callee, strcspn(call->callee, "('"));
            registers |= strstr(callee, "::RegisterBenchmark") || strstr(callee, "::Benchmark::");
        }
    }
    return registers ? count : 0;
}

static void add_context(GHashTable *executed, const hr_context *context, GHashTable *seen) {
    for (guint i = 0; i < context->spots->len; i++) {
        void *address = GSIZE_TO_POINTER(g_array_index(context->spots, hr_spot, i).address);
        g_hash_table_insert(executed, address, g_hash_table_lookup(executed, address));
    }
    for (guint i = 0; i < context->calls->len; i++) {
        const hr_call *call = &g_array_index(context->calls, hr_call, i);
        if (!call->count || call->object == context->object || !*call->object ||
            g_str_has_prefix(call->callee, "0x")) {
            continue;
        }
        uint64_t callee = XXH3_64bits(call->callee, strcspn(call->callee, "'"));
        void *address = GSIZE_TO_POINTER(call->address);
        uint64_t site =
            hr_hash_pair(hr_hash_pair(GPOINTER_TO_SIZE(executed), call->address), callee);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(site))) {
            callee += GPOINTER_TO_SIZE(g_hash_table_lookup(executed, address));
            g_hash_table_insert(executed, address, GSIZE_TO_POINTER(callee));
        }
    }
}

/* Code that is in no file was generated, or is a linker's stub; the rest decides both. */
static GHashTable *find_objects(const hr_execution *execution, uint64_t *registrations) {
    GHashTable *objects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_object);
    g_autoptr(GHashTable) timed = find_timed_functions(execution);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint d = 0; d < execution->dumps->len; d++) {
        const hr_dump *dump = execution->dumps->pdata[d];
        for (guint c = 0; c < dump->contexts->len; c++) {
            const hr_context *context = dump->contexts->pdata[c];
            if (!*context->object || hr_context_is_ours(context)) {
                continue;
            }
            const object *file = object_of(objects, context->object);
            uint64_t calls = count_registrations(context);
            *registrations += calls;
            bool is_registry = (calls || g_str_has_prefix(context->function, LIBRARY_PREFIX)) &&
                               !g_hash_table_contains(timed, context->function);
            if (file->image) {
                add_context(file->executed[dump->is_timed ? TIMED
                                           : is_registry  ? REGISTRY
                                                          : UNTIMED],
                            context, seen);
            }
        }
    }
    return objects;
}

/* ---- Its hashes ---- */

static int by_value(const void *left, const void *right) {
    uintptr_t a = (uintptr_t) * (void *const *)left;
    uintptr_t b = (uintptr_t) * (void *const *)right;
    return (a > b) - (a < b);
}

/* What is used in place need only be aligned to its size. */
static uint64_t misalignment(const hr_image *image, const hr_reference *target) {
    return hr_region_holds(&image->text, target->address)
               ? 0
               : target->address % (target->bytes ?: WIDEST_ALIGNMENT);
}

/* Each instruction counts together with the one before it, so that their order does. Returns false
 * if one is unknown, or asks for the processor's features: Valgrind hides some, and so may have run
 * other code than the processor does. */
static bool hash_code(const object *file, role part, GHashTable *reached, hashes *sums) {
    guint count = 0;
    g_autofree void **addresses = g_hash_table_get_keys_as_array(file->executed[part], &count);
    qsort(addresses, count, sizeof *addresses, by_value);
    const hr_image *image = file->image;
    hr_instruction before = {0};
    uint64_t next = 0;
    for (guint i = 0; i < count; i++) {
        uint64_t address = GPOINTER_TO_SIZE(addresses[i]);
        hr_instruction now;
        if (!hr_instruction_decode(&image->text, &image->fixed, address, &now) ||
            now.asks_processor) {
            return false;
        }
        before = address == next && before.falls_through ? before : (hr_instruction){0};
        next = address + now.length;
        if (now.is_padding) {
            continue;
        }
        now.hash += GPOINTER_TO_SIZE(g_hash_table_lookup(file->executed[part], addresses[i]));
        for (size_t t = 0; t < G_N_ELEMENTS(now.targets); t++) {
            now.hash = hr_hash_pair(now.hash, hr_target_hash(image, now.targets[t].address));
            sums->of[part] +=
                hr_datum_reach(image, hr_datum_at(image, now.targets[t].address), reached);
        }
        sums->of[part] += hr_hash_pair(before.hash, now.hash);
        if (part == TIMED) {
            sums->shape += hr_hash_pair(before.operation, now.operation);
            sums->code_offsets += hr_hash_pair(now.hash, address % LINE_BYTES);
            sums->data_offsets += hr_hash_pair(now.hash, misalignment(image, &now.targets[0]));
        }
        before = now;
    }
    return true;
}

static bool is_imported(const char *name, const object *file, const GList *all) {
    for (; name && all; all = all->next) {
        const object *other = all->data;
        if (other != file && other->image && g_hash_table_contains(other->image->imports, name)) {
            return true;
        }
    }
    return false;
}

static bool hash_image(const object *file, const GList *all, hashes *sums) {
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < file->image->data->len; i++) {
        const hr_datum *datum = &g_array_index(file->image->data, hr_datum, i);
        if (datum->is_adrift || is_imported(datum->name, file, all)) {
            sums->of[UNTIMED] += hr_datum_reach(file->image, datum, reached);
        }
    }
    return hash_code(file, TIMED, reached, sums) && hash_code(file, UNTIMED, reached, sums) &&
           hash_code(file, REGISTRY, reached, sums);
}

/* Each file is a whole, if the code of one cannot be followed. */
static hashes hash_objects(GHashTable *objects) {
    g_autoptr(GList) all = g_hash_table_get_values(objects);
    hashes parts = {0};
    hashes wholes = {0};
    bool is_followed = true;
    for (const GList *each = all; each; each = each->next) {
        const object *file = each->data;
        uint64_t whole = hash_text(hr_fingerprint(file->path));
        wholes.of[UNTIMED] += whole;
        if (file->image) {
            is_followed = is_followed && hash_image(file, all, &parts);
        } else {
            parts.of[UNTIMED] += whole;
        }
    }
    wholes.shape = wholes.files = parts.files = wholes.of[UNTIMED];
    return is_followed ? parts : wholes;
}

static uint64_t hash_inputs(const hr_job *job, GHashTable *objects) {
    g_autoptr(GHashTable) of_code = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    void *path = NULL;
    for (g_hash_table_iter_init(&each, objects); g_hash_table_iter_next(&each, &path, NULL);) {
        g_hash_table_add(of_code, (void *)hr_fingerprint(path));
    }
    const char *own = hr_fingerprint(job->executable); /* Valgrind may have failed to read it */
    uint64_t sum = g_hash_table_contains(of_code, own) ? 0 : hash_text(own);
    void *contents = NULL;
    for (g_hash_table_iter_init(&each, job->inputs);
         g_hash_table_iter_next(&each, &path, &contents);) {
        if (contents && *(const char *)contents && !g_hash_table_contains(of_code, contents) &&
            !strstr(path, "/" HR_HELPERS_FOLDER "/")) {
            g_autofree char *name = g_path_get_basename(path);
            sum += hr_hash_pair(hash_text(name), hash_text(contents));
        }
    }
    return sum;
}

void hr_execution_fingerprint(const hr_execution *execution, const hr_job *job, hr_work *work) {
    if (!job->inputs || g_hash_table_contains(job->inputs, HR_UNKNOWN_INPUTS)) {
        return;
    }
    if (g_hash_table_size(kept_images()) > MOST_KEPT_IMAGES) {
        g_hash_table_remove_all(kept_images());
    }
    g_autoptr(GHashTable) objects = find_objects(execution, &work->registrations);
    hashes sums = hash_objects(objects);
    work->code = hr_hash_pair(sums.of[TIMED], sums.of[UNTIMED]);
    work->inputs = hash_inputs(job, objects);
    work->registry = sums.of[REGISTRY];
    work->shape = sums.shape;
    work->files = sums.files;
    work->code_offsets = sums.code_offsets;
    work->data_offsets = sums.data_offsets;
}
