# heaprig_add_variants(TARGET SOURCE...)
# Compiles each source into TARGET once for every reference width, barrier and poll, with TARGET's
# own flags and include folders. heaprig/variant.h shows how a run picks its copy.
function(heaprig_add_variants target)
  get_target_property(kind ${target} TYPE)
  get_target_property(is_relocatable ${target} POSITION_INDEPENDENT_CODE)
  foreach(variant RANGE 11)
    set(objects ${target}_variant_${variant})
    if(NOT TARGET ${objects})
      add_library(${objects} OBJECT)
      target_compile_definitions(${objects} PRIVATE HR_VARIANT=${variant}
                                 $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
      target_compile_options(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
      target_include_directories(${objects} PRIVATE
                                 $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
      # Code for an executable reaches the runtime's settings with no indirection.
      if(kind STREQUAL "EXECUTABLE" OR is_relocatable STREQUAL "OFF")
        set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
      endif()
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endif()
    target_sources(${objects} PRIVATE ${ARGN})
  endforeach()
endfunction()
