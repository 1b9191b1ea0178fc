/* How the runtime reports errors. Misuse and exhaustion return a status; a broken invariant of the
 * runtime itself aborts with a message. */
#ifndef HEAPRIG_STATUS_H
#define HEAPRIG_STATUS_H

#define HR_INLINE static inline __attribute__((always_inline, unused))
#define HR_MUST_CHECK __attribute__((warn_unused_result))
#define HR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef enum {
    HR_OK,
    HR_OUT_OF_MEMORY,        /* the heap is full of live objects */
    HR_OUT_OF_DIRECT_MEMORY, /* the direct limit is reached */
    HR_OUT_OF_NATIVE_MEMORY, /* the system refused memory */
    HR_OUT_OF_BOUNDS,
    HR_BAD_ARGUMENT,
    HR_BAD_REFERENCE_COUNT,
    HR_BAD_STATE,
} hr_status;

/* The cause of the calling thread's latest failure. */
const char *hr_last_error(void);

/* Sets the text of hr_last_error(). */
__attribute__((cold, format(printf, 1, 2))) void hr_set_error(const char *format, ...);

/* `return HR_FAIL(status, format, ...)`. The status stays a constant that the compiler can see. */
#define HR_FAIL(status, ...) (hr_set_error(__VA_ARGS__), (status))

/* Returns from the calling function with the status of `call`, unless that is HR_OK. */
#define HR_TRY(call)                                                                               \
    do {                                                                                           \
        hr_status hr_try_status = (call);                                                          \
        if (HR_UNLIKELY(hr_try_status != HR_OK)) {                                                 \
            return hr_try_status;                                                                  \
        }                                                                                          \
    } while (0)

/* Prints the message and aborts. */
__attribute__((cold, noreturn, format(printf, 1, 2))) void hr_abort(const char *format, ...);

#endif
