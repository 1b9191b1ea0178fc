#include "peers/hotspot.h"

/* All but the confined Arena, whose memory belongs to one thread and one block of code. */
#define UNCONFINED_JAVA_BUFFERS "hotspot-direct-cleaner hotspot-direct-explicit netty"

HR_JAVA_TWIN("buffers/cycle", HR_HOTSPOT_BUFFERS)
HR_JAVA_TWIN("buffers/fragmentation", UNCONFINED_JAVA_BUFFERS)
HR_JAVA_TWIN("buffers/handoff", UNCONFINED_JAVA_BUFFERS)
HR_JAVA_TWIN("buffers/mixed", UNCONFINED_JAVA_BUFFERS)
HR_JAVA_TWIN("buffers/socket", UNCONFINED_JAVA_BUFFERS)
