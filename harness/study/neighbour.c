/* A noisy neighbour: it streams through memory in bursts of 1 to 200 ms, with rests as long. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MEMORY_BYTES = 128 << 20, PIECE_BYTES = 1 << 20, LONGEST_BURST_MS = 200 };

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(void) {
    static char memory[MEMORY_BYTES];
    srandom((unsigned)getpid());
    size_t at = 0;
    for (pid_t parent = getppid(); getppid() == parent;) {
        for (long end_ms = now_ms() + 1 + random() % LONGEST_BURST_MS; now_ms() < end_ms;) {
            __asm__ volatile("" : : "r"(memset(memory + at, 1, PIECE_BYTES)) : "memory");
            at = (at + PIECE_BYTES) % MEMORY_BYTES;
        }
        usleep((useconds_t)(1 + random() % LONGEST_BURST_MS) * 1000);
    }
    return 0;
}
