_heaprig_workloads(workloads buffers)
hr_add_family(buffers twins.c ${workloads})
# These are about our runtime alone.
target_sources(suite_buffers PRIVATE cleaner_lag.c leak.c retain.c)
