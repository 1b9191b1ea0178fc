/* Each way to allocate and to free. A call goes on to the same function of whichever allocator the
 * program would have had, so that what is timed is that allocator's own path. */
#include "../cxx_library.h"
#include "../malloc_probe.h"
#include "recorder.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define CALLER __builtin_return_address(0)

/* No function here has more than three arguments, and all are passed in integer registers. */
typedef void *function(uintptr_t, uintptr_t, uintptr_t);

typedef struct {
    const char *symbol_name;
    function *_Atomic call;
    bool is_allocators; /* its library has a malloc, which it need not call by name */
} next_function;

/* Defines `symbol`, in which `next` is the function behind it. */
#define ENTRY(symbol, result)                                                                      \
    void *hr_entry_##symbol(uintptr_t first, uintptr_t second, uintptr_t third) __asm__(#symbol);  \
    void *hr_entry_##symbol(uintptr_t first, uintptr_t second, uintptr_t third) {                  \
        static next_function behind = {.symbol_name = #symbol};                                    \
        next_function *next = &behind;                                                             \
        const call with = {first, second, third, CALLER};                                          \
        return result;                                                                             \
    }

typedef struct {
    uintptr_t first, second, third;
    const void *caller;
} call;

static void *refuse(uintptr_t first, uintptr_t second, uintptr_t third) {
    (void)first, (void)second, (void)third;
    errno = ENOMEM;
    return NULL;
}

static bool has_malloc(function *known) {
    Dl_info its;
    Dl_info mallocs;
    void *library = dladdr(known, &its) ? dlopen(its.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library && dladdr(dlsym(library, "malloc"), &mallocs) &&
           mallocs.dli_fbase == its.dli_fbase;
}

/* Before glibc 2.34, dlsym itself allocates, and bears a refusal. */
__attribute__((noinline, cold)) static function *find(next_function *next) {
    static _Thread_local bool is_finding __attribute__((tls_model("initial-exec")));
    if (is_finding) {
        return refuse;
    }
    int saved_errno = errno;
    bool was_inside = hr_this_caller.is_inside;
    is_finding = hr_this_caller.is_inside = true;
    function *found = dlsym(RTLD_NEXT, next->symbol_name);
    is_finding = false;
    if (*next->symbol_name == '_') {
        found = found ?: (function *)hr_cxx_library_function(next->symbol_name);
        next->is_allocators = has_malloc(found);
    }
    next->call = found ?: refuse;
    hr_this_caller.is_inside = was_inside;
    errno = saved_errno;
    return next->call;
}

INLINE function *found(next_function *next) {
    return next->call ?: find(next);
}

INLINE void *pointer(uintptr_t argument) {
    return (void *)argument; // NOLINT(performance-no-int-to-ptr)
}

INLINE void *pass_on(function *next, call with) {
    return next(with.first, with.second, with.third);
}

typedef struct {
    void *result;
    uint64_t start_ticks, end_ticks;
} timed;

INLINE timed pass_on_timed(function *next, call with) {
    timed made;
    if (__builtin_expect(hr_this_caller.is_fenced, false)) {
        made.start_ticks = hr_fenced_ticks();
        made.result = pass_on(next, with);
        made.end_ticks = hr_fenced_ticks();
    } else {
        made.start_ticks = hr_ticks();
        made.result = pass_on(next, with);
        made.end_ticks = hr_ticks();
    }
    return made;
}

INLINE void *leave(timed made, const void *block, size_t bytes, call with) {
    hr_leave(made.start_ticks, made.end_ticks, block, bytes, with.caller);
    return made.result;
}

INLINE void *allocate(next_function *next, call with, size_t bytes) {
    function *behind = found(next);
    if (!hr_enter()) {
        return pass_on(behind, with);
    }
    timed made = pass_on_timed(behind, with);
    return leave(made, made.result, bytes, with);
}

INLINE void *release(next_function *next, call with) {
    function *behind = found(next);
    if (!with.first || !hr_enter()) {
        return pass_on(behind, with);
    }
    bool forgets_later = hr_may_forget_later(pointer(with.first));
    if (!forgets_later) {
        hr_forget(pointer(with.first));
    }
    timed made = pass_on_timed(behind, with);
    if (forgets_later) {
        hr_forget(pointer(with.first));
    }
    return leave(made, NULL, 0, with);
}

/* It counts as a free and an allocation. Given no bytes, it may just free. */
INLINE void *reallocate(next_function *next, call with) {
    function *behind = found(next);
    if (!hr_enter()) {
        return pass_on(behind, with);
    }
    int64_t old_bytes = with.first ? hr_forget(pointer(with.first)) : -1;
    timed made = pass_on_timed(behind, with);
    if (!made.result && with.second && old_bytes >= 0) {
        hr_recall(pointer(with.first), (size_t)old_bytes);
    }
    return leave(made, made.result, with.second, with);
}

INLINE void *allocate_into(next_function *next, call with) {
    function *behind = found(next);
    if (!hr_enter()) {
        return pass_on(behind, with);
    }
    timed made = pass_on_timed(behind, with);
    bool failed = (int)(uintptr_t)made.result != 0;
    return leave(made, failed ? NULL : *(void **)pointer(with.first), with.third, with);
}

/* ---- C ---- */

static next_function next_malloc = {.symbol_name = "malloc"};
static next_function next_realloc = {.symbol_name = "realloc"};
static next_function next_free = {.symbol_name = "free"};

ENTRY(malloc, allocate(next, with, first))
ENTRY(calloc, allocate(next, with, (first * second)))
ENTRY(aligned_alloc, allocate(next, with, second))
ENTRY(memalign, allocate(next, with, second))
ENTRY(valloc, allocate(next, with, first))
ENTRY(pvalloc, allocate(next, with, first))
ENTRY(posix_memalign, allocate_into(next, with))
ENTRY(realloc, reallocate(next, with))
ENTRY(free, release(next, with))

void *hr_metered_malloc(void) {
    return found(&next_malloc);
}

/* Where the allocator lacks the function, free does the same. */
INLINE void *release_sized(next_function *next, call with) {
    return release(found(next) == refuse ? &next_free : next, with);
}

/* Some allocators have their own forms of these, which go past their malloc. */
INLINE void *copy_text(call with, size_t length) {
    char *copy = allocate(&next_malloc, (call){length + 1, .caller = with.caller}, length + 1);
    if (copy) {
        memcpy(copy, pointer(with.first), length);
        copy[length] = '\0';
    }
    return copy;
}

INLINE void *reallocate_array(call with) {
    return __builtin_mul_overflow(with.second, with.third, &with.second)
               ? pass_on(refuse, with)
               : reallocate(&next_realloc, with);
}

ENTRY(free_sized, ((void)next, release(&next_free, with)))
ENTRY(free_aligned_sized, ((void)next, release(&next_free, with)))
ENTRY(reallocarray, ((void)next, reallocate_array(with)))
ENTRY(strdup, ((void)next, copy_text(with, strlen(pointer(first)))))
ENTRY(strndup, ((void)next, copy_text(with, strnlen(pointer(first), second))))

/* ---- jemalloc ---- */

/* A program that finds these by weak symbols now finds them under any malloc. */
ENTRY(mallocx, allocate(next, with, first))
ENTRY(rallocx, reallocate(next, with))
ENTRY(dallocx, release_sized(next, with))
ENTRY(sdallocx, release_sized(next, with))

/* ---- C++ ---- */

/* An exception may pass through here, so the thread is not marked as inside a call. If the operator
 * calls malloc, that takes `operator_new` away and counts in its place. */
INLINE void *operator_new(next_function *next, call with, size_t alignment) {
    function *behind = found(next);
    if (hr_this_caller.is_inside) {
        return pass_on(behind, with);
    }
    hr_this_caller.operator_new.caller = with.caller;
    hr_this_caller.operator_new.bytes = with.first;
    hr_this_caller.operator_new.most_padding = alignment - (with.first != 0);
    if (!next->is_allocators) {
        return pass_on(behind, with);
    }
    timed made = pass_on_timed(behind, with);
    return hr_this_caller.operator_new.caller && hr_enter()
               ? leave(made, made.result, with.first, with)
               : made.result;
}

INLINE void *operator_delete(next_function *next, call with) {
    function *behind = found(next);
    return next->is_allocators ? release(next, with) : pass_on(behind, with);
}

#define NEW(symbol)                                                                                \
    ENTRY(symbol, operator_new(next, with, 1))                                                     \
    ENTRY(symbol##RKSt9nothrow_t, operator_new(next, with, 1))                                     \
    ENTRY(symbol##St11align_val_t, operator_new(next, with, second))                               \
    ENTRY(symbol##St11align_val_tRKSt9nothrow_t, operator_new(next, with, second))
#define DELETE(symbol)                                                                             \
    ENTRY(symbol, operator_delete(next, with))                                                     \
    ENTRY(symbol##m, operator_delete(next, with))                                                  \
    ENTRY(symbol##RKSt9nothrow_t, operator_delete(next, with))                                     \
    ENTRY(symbol##St11align_val_t, operator_delete(next, with))                                    \
    ENTRY(symbol##mSt11align_val_t, operator_delete(next, with))                                   \
    ENTRY(symbol##St11align_val_tRKSt9nothrow_t, operator_delete(next, with))

NEW(_Znwm)
NEW(_Znam)
DELETE(_ZdlPv)
DELETE(_ZdaPv)
