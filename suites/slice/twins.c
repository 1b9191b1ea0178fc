#include "peers/hotspot.h"

HR_JAVA_TWIN("slice/bulk", "hotspot-serial")
HR_JAVA_TWIN("slice/random", "hotspot-serial")
HR_JAVA_TWIN("slice/scan", "hotspot-serial")
