#include "fixture.h"

#include <pthread.h>
#include <stdlib.h>

hr_thread *fixture_start(hr_options options) {
    if (options.ergonomics.max_heap == 0) {
        options.ergonomics.max_heap = 64 * MIB;
    }
    hr_thread *thread;
    OK(hr_runtime_start(&options));
    OK(hr_thread_attach("main", &thread));
    return thread;
}

void fixture_stop(hr_thread *thread) {
    hr_thread_detach(thread);
    hr_runtime_stop();
}

const hr_type *fixture_type(const char *spec) {
    const hr_type *type;
    OK(hr_type_define(spec, spec, &type));
    return type;
}

hr_ref fixture_object(hr_thread *thread, const hr_type *type) {
    hr_ref object;
    OK(hr_allocate(thread, type, &object));
    return object;
}

hr_ref fixture_array(hr_thread *thread, hr_kind element, size_t length) {
    hr_ref array;
    OK(hr_allocate_array(thread, element, length, &array));
    return array;
}

typedef struct {
    pthread_t id;
    size_t index;
    fixture_body *body;
    void *data;
} worker;

static void *run_worker(void *argument) {
    const worker *self = argument;
    char name[32];
    snprintf(name, sizeof name, "worker-%zu", self->index);
    hr_thread *thread;
    OK(hr_thread_attach(name, &thread));
    self->body(thread, self->index, self->data);
    hr_thread_detach(thread);
    return NULL;
}

void fixture_threads(hr_thread *thread, size_t count, fixture_body *body, void *data) {
    worker *workers = calloc(count, sizeof *workers);
    hr_native_enter(thread);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.index = i, .body = body, .data = data};
        REQUIRE(pthread_create(&workers[i].id, NULL, run_worker, &workers[i]) == 0);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].id, NULL);
    }
    hr_native_leave(thread);
    free(workers);
}

size_t fixture_status_bytes(const char *key) {
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    do {
        REQUIRE(file && fgets(line, sizeof line, file));
    } while (strncmp(line, key, strlen(key)) != 0);
    fclose(file);
    return strtoull(line + strlen(key), NULL, 10) * KIB;
}

uint64_t fixture_seed(uint64_t stream) {
    const char *seed = getenv("HEAPRIG_SEED");
    return (seed ? strtoull(seed, NULL, 10) : 1) * 0x9e3779b97f4a7c15U + stream;
}

size_t fixture_random(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((*state >> 32) * bound >> 32);
}
