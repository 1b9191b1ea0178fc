hr_add_suite(safepoint SOURCES twins.c VARIANTS stop.c poll.c)
