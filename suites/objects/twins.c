/* The strategies that no build of a workload's own file brings. */
#include "boehm_host.h"
#include "peers/hotspot.h"

#ifdef HR_HAVE_BOEHM
#define LIST_MISSING_BOEHM(benchmark)
#else
#define LIST_MISSING_BOEHM(benchmark) HR_BENCHMARK(.name = (benchmark), .host = &hr_boehm_host)
#endif

#define PEERS_OF(benchmark)                                                                        \
    LIST_MISSING_BOEHM(benchmark) HR_JAVA_TWIN(benchmark, HR_HOTSPOT_COLLECTORS)

PEERS_OF("objects/ring")
PEERS_OF("objects/binary-trees")
PEERS_OF("objects/cache")
PEERS_OF("objects/shared-graph")
LIST_MISSING_BOEHM("objects/mixed")
LIST_MISSING_BOEHM("objects/large-arrays")
