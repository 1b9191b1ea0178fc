# What study.sh links into builds and gates: `cmake --build build --target study`.
set(study ${PROJECT_BINARY_DIR}/study)
add_custom_target(study)
add_dependencies(study heaprig)

# study.sh compiles these itself, with no flags of ours. Here they are only for the linter.
add_library(study_sources OBJECT EXCLUDE_FROM_ALL plain.cc loops.cc traps.cc)
target_link_libraries(study_sources PRIVATE benchmark::benchmark)
target_compile_definitions(study_sources PRIVATE SLOW=1)

# hr_study_suite(NAME PADDING_BYTES EVEN_PERCENT ODD_PERCENT BLOATED)
function(hr_study_suite name padding even odd bloated)
  add_executable(study_${name} EXCLUDE_FROM_ALL injection.c suite.c)
  target_link_libraries(study_${name} PRIVATE hr_bench)
  target_compile_definitions(study_${name} PRIVATE
    PADDING=${padding} EVEN_PERCENT=${even} ODD_PERCENT=${odd} BLOATED=${bloated})
  set_target_properties(study_${name} PROPERTIES OUTPUT_NAME suite
                        RUNTIME_OUTPUT_DIRECTORY ${study}/${name})
  add_dependencies(study study_${name})
endfunction()

hr_study_suite(same 0 0 0 0)
hr_study_suite(relinked 1088 0 0 0)
hr_study_suite(slowed 1088 5 2 0)
hr_study_suite(bloated 0 0 0 1)

add_executable(study_neighbour EXCLUDE_FROM_ALL neighbour.c)
set_target_properties(study_neighbour PROPERTIES OUTPUT_NAME neighbour
                      RUNTIME_OUTPUT_DIRECTORY ${study})
add_dependencies(study study_neighbour)
