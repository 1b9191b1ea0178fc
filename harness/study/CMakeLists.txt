# The builds that study.sh gates against each other: `cmake --build build --target study`.
add_custom_target(study)

# hr_study_build(NAME PADDING_BYTES EVEN_PERCENT ODD_PERCENT BLOATED)
function(hr_study_build name padding even odd bloated)
  add_executable(study_${name}_suite EXCLUDE_FROM_ALL injection.c suite.c)
  target_link_libraries(study_${name}_suite PRIVATE hr_bench)
  foreach(kind plain aligned)
    add_executable(study_${name}_${kind} EXCLUDE_FROM_ALL injection.c plain.cc)
    target_link_libraries(study_${name}_${kind} PRIVATE benchmark::benchmark_main)
  endforeach()
  # An unmodified project does not align its functions as we do.
  target_compile_options(study_${name}_plain PRIVATE -falign-functions=16)
  foreach(kind suite plain aligned)
    target_compile_definitions(study_${name}_${kind} PRIVATE
      PADDING=${padding} EVEN_PERCENT=${even} ODD_PERCENT=${odd} BLOATED=${bloated})
    set_target_properties(study_${name}_${kind} PROPERTIES OUTPUT_NAME ${kind}
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/study/${name})
    add_dependencies(study study_${name}_${kind})
  endforeach()
endfunction()

hr_study_build(base 16 0 0 0)
hr_study_build(relinked0 1088 0 0 0)
hr_study_build(relinked1 6432 0 0 0)
hr_study_build(relinked2 11696 0 0 0)
hr_study_build(slowed0 16 5 2 0)
hr_study_build(slowed1 1088 2 5 0)
hr_study_build(bloated 16 0 0 1)

add_executable(study_neighbour EXCLUDE_FROM_ALL neighbour.c)
set_target_properties(study_neighbour PROPERTIES OUTPUT_NAME neighbour
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/study)
add_dependencies(study study_neighbour heaprig)
