# Nothing here stores a reference, and it polls once in thousands of reads, so one build serves.
hr_add_suite(slice SOURCES bulk.c read.c)
# gcc's -O2 does not vectorise a loop of unknown length.
target_compile_options(suite_slice PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
