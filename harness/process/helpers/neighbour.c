/* `neighbour cpu|memory` keeps every CPU of its affinity busy until it is killed. It closes
 * standard output once the load is on. With no argument it does nothing, which makes it the
 * process on which an allocator is tried. */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* All threads together sweep more than a last-level cache holds. */
enum { SWEPT_BYTES = 128 << 20, LEAST_THREAD_BYTES = 8 << 20, MOST_CPUS = 8192 };

static pthread_barrier_t ready;
static size_t thread_bytes;

static void *load(void *unused __attribute__((unused))) {
    char *block = malloc(thread_bytes + 1);
    if (!block) {
        abort();
    }
    memset(block, 1, thread_bytes);
    pthread_barrier_wait(&ready);
    for (uint64_t state = 1;; state = state * 6364136223846793005U + 1) {
        for (size_t offset = 0; offset < thread_bytes; offset += 64) {
            block[offset]++;
        }
        __asm__ volatile("" : : "r"(state), "r"(block) : "memory");
    }
    return NULL;
}

int main(int count, char **words) {
    static cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    if (count < 2) {
        return EXIT_SUCCESS;
    }
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0) {
        return EXIT_FAILURE;
    }
    unsigned threads = (unsigned)CPU_COUNT_S(sizeof allowed, allowed);
    if (strcmp(words[1], "memory") == 0) {
        size_t share = SWEPT_BYTES / threads;
        thread_bytes = share > LEAST_THREAD_BYTES ? share : LEAST_THREAD_BYTES;
    }
    pthread_barrier_init(&ready, NULL, threads + 1);
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof allowed, allowed)) {
            continue;
        }
        cpu_set_t own[MOST_CPUS / CPU_SETSIZE] = {0};
        CPU_SET_S(cpu, sizeof own, own);
        pthread_t thread;
        if (pthread_create(&thread, NULL, load, NULL) != 0 ||
            pthread_setaffinity_np(thread, sizeof own, own) != 0) {
            return EXIT_FAILURE;
        }
    }
    pthread_barrier_wait(&ready);
    close(STDOUT_FILENO);
    pause();
}
