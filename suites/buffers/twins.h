#ifndef SUITES_BUFFERS_TWINS_H
#define SUITES_BUFFERS_TWINS_H

#include "peers/hotspot.h"

/* All but the confined Arena, whose memory belongs to one thread and one block of code. */
#define UNCONFINED_JAVA_BUFFERS "hotspot-direct-cleaner hotspot-direct-explicit netty"

#endif
