#include "peers/hotspot.h"

HR_JAVA_TWIN("objects/ring", HR_HOTSPOT_COLLECTORS)
HR_JAVA_TWIN("objects/binary-trees", HR_HOTSPOT_COLLECTORS)
HR_JAVA_TWIN("objects/cache", HR_HOTSPOT_COLLECTORS)
HR_JAVA_TWIN("objects/shared-graph", HR_HOTSPOT_COLLECTORS)
