/* The strategy `boehm`. It is listed as unavailable if heaprig was built without the library. */
#ifndef SUITES_BOEHM_HOST_H
#define SUITES_BOEHM_HOST_H

#include <heaprig/bench_host.h>

extern const hr_bench_host hr_boehm_host;

#endif
