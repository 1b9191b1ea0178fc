#define FAULTY_COLLECTS
#include "faulty.h"
