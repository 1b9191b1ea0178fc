#include "heap/roots.h"

#include <pthread.h>

enum { MAX_GLOBALS = 1 << 24 };

/* No safepoint comes while the lock is held, so a collection reads the slots without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hr_ref *globals;
static size_t global_count;
static hr_stack vacant; /* slots below global_count, which hold null */

static hr_ref *take_slot(void) {
    if (vacant.count != 0) {
        return (hr_ref *)hr_stack_pop(&vacant);
    }
    if (!globals) {
        globals = hr_table_map(MAX_GLOBALS * sizeof *globals);
    }
    return globals && global_count < MAX_GLOBALS ? &globals[global_count++] : NULL;
}

hr_status hr_global_create(hr_ref ref, hr_handle *out) {
    pthread_mutex_lock(&lock);
    hr_ref *slot = take_slot();
    pthread_mutex_unlock(&lock);
    if (!slot) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no room for another global handle (at most %d)",
                       MAX_GLOBALS);
    }
    *slot = ref;
    out->slot = slot;
    return HR_OK;
}

void hr_global_destroy(hr_handle handle) {
    hr_set(handle, HR_NULL);
    pthread_mutex_lock(&lock);
    hr_stack_push(&vacant, (uintptr_t)handle.slot);
    pthread_mutex_unlock(&lock);
}

void hr_globals_stop(void) {
    hr_table_unmap(globals, MAX_GLOBALS * sizeof *globals);
    hr_stack_free(&vacant);
    globals = NULL;
    global_count = 0;
}

void hr_visit_thread_roots(hr_mutator *mutator, hr_root_visitor *visit, void *data) {
    visit(mutator->member.handles, (size_t)(mutator->thread.handles_top - mutator->member.handles),
          data);
}

void hr_visit_global_roots(hr_root_visitor *visit, void *data) {
    visit(globals, global_count, data);
}

void hr_visit_roots(hr_root_visitor *visit, void *data) {
    hr_visit_global_roots(visit, data);
    HR_EACH_MUTATOR(mutator) {
        hr_visit_thread_roots(mutator, visit, data);
    }
}
