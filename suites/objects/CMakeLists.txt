_heaprig_workloads(workloads objects)
hr_add_family(objects twins.c)
heaprig_add_variants(hr_objects ${workloads})
