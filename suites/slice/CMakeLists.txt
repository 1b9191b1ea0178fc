# read.c takes a span and polls once in thousands of reads, so one build of it serves.
hr_add_suite(slice SOURCES read.c twins.c VARIANTS bulk.c)
# gcc's -O2 does not vectorise a loop of unknown length.
set_source_files_properties(read.c PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
