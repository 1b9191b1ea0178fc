add_custom_target(suites)
include(strategies/strategies.cmake)
set_property(GLOBAL PROPERTY HEAPRIG_PEERS_FOLDER ${HR_SUITE_DIR}/peers)

# hr_add_suite(NAME [SOURCES file...] [VARIANTS file...])
# Builds libexec/heaprig/NAME as the target suite_NAME. VARIANTS are compiled once for each
# reference width, barrier and poll; SOURCES once, and then they test those at run time.
function(hr_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;VARIANTS")
  add_executable(suite_${name} ${suite_SOURCES})
  target_link_libraries(suite_${name} PRIVATE hr_peers)
  target_include_directories(suite_${name} PRIVATE ${PROJECT_SOURCE_DIR}/suites)
  set_target_properties(suite_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${HR_SUITE_DIR})
  hr_product(suite_${name})
  if(suite_VARIANTS)
    heaprig_add_variants(suite_${name} ${suite_VARIANTS})
  endif()
  add_dependencies(suites suite_${name})
endfunction()

# hr_add_family(NAME file...)
# A suite whose workloads a user's strategy can join. The library hr_NAME holds them as they are on
# our runtime and on HotSpot, and is installed for heaprig_add_strategy.
function(hr_add_family name)
  add_library(hr_${name} STATIC ${ARGN})
  add_library(heaprig::${name} ALIAS hr_${name})
  target_link_libraries(hr_${name} PUBLIC hr_bench PRIVATE hr_peers)
  target_include_directories(hr_${name} PRIVATE ${PROJECT_SOURCE_DIR}/suites)
  set_target_properties(hr_${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  hr_product(hr_${name})
  hr_add_suite(${name})
  _heaprig_add_shipped_strategies(suite_${name} ${name})
endfunction()

file(GLOB experiments CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} experiments/*.yaml)
foreach(experiment IN LISTS experiments)
  configure_file(${experiment} ${HR_DATA_DIR}/${experiment} COPYONLY)
endforeach()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM folders tests example arena)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

if(HEAPRIG_TESTS)
  add_subdirectory(tests)
endif()
