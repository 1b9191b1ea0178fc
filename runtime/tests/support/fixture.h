/* What most tests of the runtime begin and end with. */
#ifndef HR_TEST_FIXTURE_H
#define HR_TEST_FIXTURE_H

#include "heaprig/object.h"
#include "heaprig/runtime.h"
#include "test.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Check's own assertions write to a file each time that they pass. These cost nothing until they
 * fail, so they suit loops and threads. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : hr_abort("%s:%d: %s is false", __FILE__, __LINE__, #condition))
#define OK(call)                                                                                   \
    ((call) == HR_OK ? (void)0                                                                     \
                     : hr_abort("%s:%d: %s: %s", __FILE__, __LINE__, #call, hr_last_error()))

/* Starts the runtime, with a 64 MiB heap unless the options name one, and attaches the caller. */
hr_thread *fixture_start(hr_options options);
void fixture_stop(hr_thread *thread);

const hr_type *fixture_type(const char *spec);
hr_ref fixture_object(hr_thread *thread, const hr_type *type);
hr_ref fixture_array(hr_thread *thread, hr_kind element, size_t length);

/* Runs `body` on `count` new attached threads, and waits for them in native state. */
typedef void fixture_body(hr_thread *thread, size_t index, void *data);
void fixture_threads(hr_thread *thread, size_t count, fixture_body *body, void *data);

/* A size from /proc/self/status, such as "VmRSS:". */
size_t fixture_status_bytes(const char *key);

/* A number below `bound`. The seed is $HEAPRIG_SEED, by default 1, mixed with `stream`. */
uint64_t fixture_seed(uint64_t stream);
size_t fixture_random(uint64_t *state, size_t bound);

#endif
