hr_add_suite(buffers SOURCES cycle.c)
# The default layout and poll on `generational`, with no test of them at run time.
target_compile_definitions(suite_buffers PRIVATE HR_VARIANT=0)
