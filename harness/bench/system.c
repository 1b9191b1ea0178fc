#include "system.h"

#include "malloc_probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <heaprig/bench.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { SECOND_NS = 1000000000, MOST_CPUS = 8192 };

uint64_t hr_clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

uint64_t hr_bench_now_ns(void) {
    return hr_clock_ns(CLOCK_MONOTONIC);
}

uint64_t hr_process_cpu_ns(void) {
    struct rusage children;
    struct timeval sum;
    getrusage(RUSAGE_CHILDREN, &children);
    timeradd(&children.ru_utime, &children.ru_stime, &sum);
    return hr_clock_ns(CLOCK_PROCESS_CPUTIME_ID) + (uint64_t)sum.tv_sec * SECOND_NS +
           (uint64_t)sum.tv_usec * 1000;
}

struct timespec hr_timespec_of(uint64_t time_ns) {
    return (struct timespec){(time_t)(time_ns / SECOND_NS), (long)(time_ns % SECOND_NS)};
}

void *hr_map_zeroed(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        hr_bench_fail("cannot map %zu bytes for the meters: %m", bytes);
    }
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

bool hr_read_keyed_number(int file, const char *key, uint64_t *number) {
    char text[8192];
    ssize_t length = pread(file, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    const char *found = strstr(text, key);
    if (found) {
        *number = strtoull(found + strlen(key), NULL, 10);
    }
    return found != NULL;
}

bool hr_read_process_status(const char *key, uint64_t *number) {
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    bool found = hr_read_keyed_number(file, key, number);
    close(file);
    return found;
}

uint64_t hr_bench_resident_bytes(void) {
    uint64_t kib;
    if (!hr_read_process_status("VmRSS:", &kib)) {
        hr_bench_fail("cannot read VmRSS in /proc/self/status");
    }
    return kib * 1024;
}

#pragma weak hr_metered_malloc

const char *hr_malloc_provider(void) {
    Dl_info symbol;
    void *served = hr_metered_malloc ? hr_metered_malloc() : dlsym(RTLD_DEFAULT, "malloc");
    return dladdr(served, &symbol) ? symbol.dli_fname : NULL;
}

char *hr_affinity_list(void) {
    cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];
    char *list = NULL;
    size_t length;
    FILE *text = sched_getaffinity(0, sizeof cpus, cpus) ? NULL : open_memstream(&list, &length);
    if (!text) {
        return NULL;
    }
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof cpus, cpus)) {
            fprintf(text, "%s%zu", ftell(text) > 0 ? "," : "", cpu);
        }
    }
    fclose(text);
    return list;
}
