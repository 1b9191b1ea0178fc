/* The mallocs share one build of each workload. The harness preloads the one that a cell names. */
#include <stdlib.h>

#define HR_STRATEGY_NAME HR_MALLOC_STRATEGIES
#define HR_STRATEGY_RANK 2
#define HR_STRATEGY_THREADS HR_ANY_THREAD
#define HR_STRATEGY_ALLOCATE(bytes) malloc(bytes)
#define HR_STRATEGY_ALLOCATE_ZEROED(bytes) calloc(1, bytes)
#define HR_STRATEGY_FREE(block) free(block)
#define HR_STRATEGY_FREES_NULL
