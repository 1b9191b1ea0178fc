/* Polls, and operations that run while every attached thread stands still. */
#ifndef HEAPRIG_SAFEPOINT_H
#define HEAPRIG_SAFEPOINT_H

#include "heaprig/thread.h"

#include <stdio.h>

/* Large enough for every page size of the processor, since it is protected as a whole. It is no
 * larger, as Valgrind finds no symbols in a program whose data is aligned past a page. */
#if defined(__x86_64__)
enum { HR_POLL_PAGE_BYTES = 4096 };
#else
enum { HR_POLL_PAGE_BYTES = 65536 };
#endif
extern char hr_poll_page[HR_POLL_PAGE_BYTES];

/* The slow path of the flag poll. */
void hr_safepoint_reached(hr_thread *thread);

/* The one instruction whose fault the SIGSEGV handler accepts, and then steps over. The memory
 * clobber makes the compiler read every handle again afterwards. */
HR_INLINE void hr_poll_load(const char *address) {
#if defined(__x86_64__)
    __asm__ volatile("testl %%eax, (%0)" : : "a"(address) : "memory", "cc");
#elif defined(__aarch64__)
    __asm__ volatile("ldr wzr, [%0]" : : "r"(address) : "memory");
#else
#error "heaprig's runtime supports x86-64 and AArch64"
#endif
}

/* Lets a waiting stop go ahead. May collect. */
HR_INLINE void hr_poll(hr_thread *thread) {
    if (HR_POLL == HR_POLL_THREAD_PAGE) {
        hr_poll_load(atomic_load_explicit(&thread->poll_address, memory_order_relaxed));
    } else if (HR_POLL == HR_POLL_GLOBAL_PAGE) {
        hr_poll_load(hr_poll_page);
    } else if (HR_UNLIKELY(atomic_load_explicit(&thread->state, memory_order_relaxed) != 0)) {
        hr_safepoint_reached(thread);
    }
}

/* Long copies and fills poll after this many bytes. */
enum { HR_POLL_CHUNK_BYTES = 64 * 1024 };

/* In the functions below `thread` is the caller, or NULL if the caller is not attached.
 * Each may collect. */

/* Stops every other thread, calls `operation` unless it is NULL, and resumes them. The operation
 * may read and write objects, but must not allocate, poll or wait for an attached thread. Like a
 * JVM's, it need not run on the caller: the last thread to stop runs it, perhaps in the poll's
 * signal handler. That has a stack of 256 KiB, and ThreadSanitizer allows no malloc in it. */
void hr_safepoint_run(hr_thread *thread, void (*operation)(void *data), void *data);

/* Prints each attached thread's name, state, handles and, unless it is native, its call stack. */
void hr_thread_dump(hr_thread *thread, FILE *out);

/* Code that can be replaced under a running loop, as deoptimisation replaces a compiled method.
 * The loop keeps its progress in `state`, calls hr_code_poll() between iterations, and returns
 * false at once when that says so; the new code then carries on. It returns true when done. */
typedef struct hr_code_site hr_code_site;
typedef bool hr_code(hr_thread *thread, const hr_code_site *site, void *state);
struct hr_code_site {
    hr_code *code; /* changes only during a stop */
};

/* Polls, and returns whether `running` is still the site's code. */
HR_INLINE bool hr_code_poll(hr_thread *thread, const hr_code_site *site, hr_code *running) {
    hr_poll(thread);
    return site->code == running;
}

/* Runs the site's code, through every switch, until it is done. */
void hr_code_run(hr_thread *thread, const hr_code_site *site, void *state);

/* Once this returns, no thread begins another iteration of the old code. */
void hr_code_switch(hr_thread *thread, hr_code_site *site, hr_code *code);

#endif
