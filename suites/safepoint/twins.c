#include "peers/hotspot.h"

HR_JAVA_TWIN("safepoint/stop", HR_HOTSPOT_COLLECTORS)
