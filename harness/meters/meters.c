#include "meters/meters.h"

#include "witness/witness.h"

extern const hr_meter hr_cgroup_meter, hr_footprint_meter, hr_jvm_meter, hr_others_meter;
extern const hr_costly_meter hr_allocations_meter;

const hr_meter *const hr_meters[] = {
    &hr_cgroup_meter, &hr_footprint_meter,
    &hr_jvm_meter, /* adds pauses to the footprint's timeline */
    &hr_others_meter, NULL,
};

const hr_costly_meter *const hr_costly_meters[] = {
    &hr_instruction_meter,
    &hr_profile_meter,
    &hr_allocations_meter,
    NULL,
};
