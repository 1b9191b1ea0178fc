#include "stacks.h"

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { PATH_BYTES = sizeof((hr_stack_table *)0)->objects[0], REMEMBERED_OBJECTS = 251 };

/* The linker defines these, around this library's code. */
// NOLINTBEGIN(bugprone-reserved-identifier)
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

typedef struct {
    hr_stack_table *table;
    hr_code_address frames[HR_MOST_FRAMES];
    uint32_t depth;
    bool has_left_library;
} walk;

/* dl_iterate_phdr and dladdr take a lock, which the interrupted code may be halfway into. */
static const struct link_map *object_holding(uintptr_t address) {
    const struct link_map *nearest = NULL;
    for (const struct link_map *each = _r_debug.r_map; each; each = each->l_next) {
        if (each->l_addr <= address && (!nearest || each->l_addr > nearest->l_addr)) {
            nearest = each;
        }
    }
    return nearest && address - nearest->l_addr <= UINT32_MAX ? nearest : NULL;
}

static void find_path(const char *name, char path[PATH_BYTES]) {
    long length = 0;
    if (!*name) {
        length = readlink("/proc/self/exe", path, PATH_BYTES - 1);
    } else if (*name != '/' && strchr(name, '/')) {
        length = syscall(SYS_getcwd, path, PATH_BYTES - 1);
        path[length > 0 ? length - 1 : 0] = '/';
    }
    size_t used = length > 0 ? (size_t)length : 0;
    size_t added = strnlen(name, PATH_BYTES - 1 - used);
    memcpy(path + used, name, added);
    path[used + added] = '\0';
}

/* Threads that race may list an object or a stack twice, which costs only room. */
static uint32_t list_object(hr_stack_table *table, const char *name) {
    char path[PATH_BYTES];
    find_path(name, path);
    for (uint32_t row = 1; row <= table->last_object && row < HR_MOST_OBJECTS; row++) {
        if (strcmp(table->objects[row], path) == 0) {
            return row;
        }
    }
    uint32_t row = ++table->last_object;
    if (row >= HR_MOST_OBJECTS) {
        return 0;
    }
    memcpy(table->objects[row], path, strlen(path));
    return row;
}

static uint64_t hash_of(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint32_t row_of(hr_stack_table *table, const struct link_map *object) {
    static _Atomic uint64_t
        remembered[REMEMBERED_OBJECTS]; /* a hash, with the row in its low bits */
    uint64_t hash = hash_of(hash_of(0, (uintptr_t)object->l_ld), (uintptr_t)object->l_name);
    _Atomic uint64_t *slot = &remembered[hash % REMEMBERED_OBJECTS];
    uint64_t known = *slot;
    if (known / HR_MOST_OBJECTS != hash / HR_MOST_OBJECTS) {
        *slot = known = hash - hash % HR_MOST_OBJECTS + list_object(table, object->l_name);
    }
    return known % HR_MOST_OBJECTS;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *state) {
    walk *self = state;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    if (!address) {
        return _URC_END_OF_STACK;
    }
    address -= !was_interrupted;
    self->has_left_library |= address < (uintptr_t)__ehdr_start || address >= (uintptr_t)__etext;
    /* A handler's frame and the kernel's trampoline come before an interrupted one. */
    if (!self->has_left_library || (was_interrupted && self->depth == 2)) {
        self->depth = 0;
    }
    const struct link_map *object = object_holding(address);
    self->frames[self->depth++] = object ? (hr_code_address){row_of(self->table, object),
                                                             (uint32_t)(address - object->l_addr)}
                                         : (hr_code_address){0};
    return self->depth < HR_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

hr_stack *hr_stack_here(hr_stack_table *table) {
    walk self = {.table = table};
    _Unwind_Backtrace(add_frame, &self);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < self.depth; i++) {
        hash = hash_of(hash, (uint64_t)self.frames[i].object << 32 | self.frames[i].address);
    }
    size_t bytes = self.depth * sizeof *self.frames;
    _Atomic uint32_t *slot = NULL;
    for (uint32_t row; (row = *(slot = &table->by_hash[hash++ % (2UL * HR_MOST_STACKS)]));) {
        hr_stack *stack = &table->stacks[row];
        if (stack->depth == self.depth && memcmp(stack->frames, self.frames, bytes) == 0) {
            return stack;
        }
    }
    uint32_t row = table->last_stack < HR_MOST_STACKS ? ++table->last_stack : HR_MOST_STACKS;
    if (row >= HR_MOST_STACKS) {
        return table->stacks;
    }
    table->stacks[row].depth = self.depth;
    memcpy(table->stacks[row].frames, self.frames, bytes);
    *slot = row;
    return &table->stacks[row];
}

void hr_stacks_reset(hr_stack_table *table) {
    for (uint32_t row = hr_stack_count(table); row-- > 0;) {
        table->stacks[row].sums[0] = table->stacks[row].sums[1] = 0;
    }
}
