hr_add_suite(runtime SOURCES start_up.c)

add_executable(idle idle.c)
target_link_libraries(idle PRIVATE hr_runtime)
set_target_properties(idle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HR_SUITE_DIR}/peers)
hr_product(idle)
add_dependencies(suite_runtime idle)
