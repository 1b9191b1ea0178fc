/* Memory outside the heap, by category, as `jcmd VM.native_memory summary` lists it. Any thread may
 * call any function here, attached or not. None takes a lock or collects. */
#ifndef HEAPRIG_NATIVE_MEMORY_H
#define HEAPRIG_NATIVE_MEMORY_H

#include <stddef.h>
#include <stdio.h>

typedef enum {
    HR_NATIVE_DIRECT,       /* direct buffers, live or waiting for their Cleaner */
    HR_NATIVE_POOL,         /* the pool's pages, in use or spare, and unpooled buffers */
    HR_NATIVE_POOL_RECORDS, /* the counts of those buffers */
    HR_NATIVE_UNSAFE,       /* allocated through Unsafe */
    HR_NATIVE_MAPPED,       /* mapped files */
    HR_NATIVE_CATEGORY_COUNT
} hr_native_category;

/* "direct", "pool", "pool-records", "unsafe", "mapped". */
const char *hr_native_category_name(hr_native_category category);

typedef struct {
    size_t bytes;
    size_t peak_bytes; /* the most that was held, since the start or hr_native_reset_peaks */
} hr_native_usage;

hr_native_usage hr_native_read(hr_native_category category);

/* Lowers each peak to what is held now, such as after a warm-up. */
void hr_native_reset_peaks(void);

/* Whoever takes memory from the system, or returns it, reports that here. */
void hr_native_add(hr_native_category category, size_t bytes);
void hr_native_subtract(hr_native_category category, size_t bytes);

/* Prints a line for the heap, one for each category, and their total. */
void hr_native_print_summary(FILE *out);

#endif
