/* Several blocks grow in turn, by half each time, so each has neighbours in its way. */
#include "stamped.h"

enum { BLOCKS = 8, PAGE_BYTES = 4096 };

/* Returns whether the block moved. It touches the new pages, as a program that appends would. */
static bool grow(uint64_t **block, size_t old_bytes, size_t bytes) {
    uintptr_t before = (uintptr_t)*block;
    hr_bench_keep(before);
    char *grown = realloc(*block, bytes);
    if (!grown) {
        hr_bench_out_of_memory("realloc has no room for %zu bytes", bytes);
    }
    if (grown[old_bytes - 1] != (char)old_bytes) {
        hr_bench_fail("realloc lost the end of a block of %zu bytes", old_bytes);
    }
    for (size_t offset = old_bytes; offset < bytes; offset += PAGE_BYTES) {
        grown[offset] = 1;
    }
    grown[bytes - 1] = (char)bytes;
    *block = (void *)grown;
    return (uintptr_t)grown != before;
}

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    uint64_t moves = 0;
    for (uint64_t round = 0; round < operations / BLOCKS; round++) {
        uint64_t *blocks[BLOCKS];
        for (size_t i = 0; i < BLOCKS; i++) {
            blocks[i] = new_stamped(SMALLEST_BLOCK, i);
            ((char *)blocks[i])[SMALLEST_BLOCK - 1] = SMALLEST_BLOCK;
        }
        for (size_t bytes = SMALLEST_BLOCK, next; bytes < size; bytes = next) {
            next = bytes + bytes / 2 < size ? bytes + bytes / 2 : size;
            for (size_t i = 0; i < BLOCKS; i++) {
                moves += grow(&blocks[i], bytes, next);
            }
        }
        for (size_t i = 0; i < BLOCKS; i++) {
            free_stamped(blocks[i], i);
        }
    }
    hr_bench_count(bench, "relocations", (double)moves);
}

HR_BENCHMARK(.name = "mallocs/realloc", .description = "Blocks that grow by realloc, 8 at a time",
             .operation = "grow a block from 16 bytes to its size, by half each time, and free it",
             .run = run, .granule = BLOCKS,
             .parameters = {{"size", "Bytes that a block grows to", HR_BENCH_BYTES, "1048576",
                             .minimum = SMALLEST_BLOCK, .maximum = 1 << 30}},
             .metrics = {{"relocations", "Times that realloc moved a block as it grew", "count",
                          HR_BENCH_NEITHER_IS_BETTER, .per_operation = true,
                          .title = "Moves of one block"}})
