# Installs the headers and static libraries, with their CMake package and pkg-config files.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/heaprig)
# The build tree gets the package too, so CMAKE_PREFIX_PATH may name it with nothing installed.
set(built_package ${PROJECT_BINARY_DIR}/lib/cmake/heaprig)

# The pkg-config files find the prefix from where they lie, so that it may move.
file(RELATIVE_PATH up_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" up_to_prefix ${up_to_prefix})

# hr_install_library(COMPONENT HEADER_FOLDER TARGET...)
function(hr_install_library component headers)
  foreach(target IN LISTS ARGN)
    string(REGEX REPLACE "^hr_" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${ARGN} EXPORT ${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${headers}/heaprig TYPE INCLUDE)
  install(EXPORT ${component} NAMESPACE heaprig:: DESTINATION ${package_folder})
  export(EXPORT ${component} NAMESPACE heaprig:: FILE ${built_package}/${component}.cmake)
  configure_file(heaprig-${component}.pc.in heaprig-${component}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heaprig-${component}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

hr_install_library(runtime runtime/include hr_runtime)
if(TARGET hr_bench)
  hr_install_library(bench harness/bench/include hr_bench hr_protocol hr_descriptors)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/results/descriptors/include/heaprig TYPE INCLUDE)
  configure_file(heaprig.pc.in heaprig.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heaprig.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

# heaprig_add_strategy links the workloads as they are for our runtime, and compiles their sources.
if(TARGET hr_objects)
  foreach(name objects buffers peers)
    set_target_properties(hr_${name} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS hr_objects hr_buffers hr_peers EXPORT workloads)
  install(EXPORT workloads NAMESPACE heaprig:: DESTINATION ${package_folder})
  export(EXPORT workloads NAMESPACE heaprig:: FILE ${built_package}/workloads.cmake)
  set(suites ${PROJECT_SOURCE_DIR}/suites)
  install(DIRECTORY ${suites}/objects ${suites}/buffers ${suites}/strategies
          DESTINATION ${package_folder}/suites PATTERN CMakeLists.txt EXCLUDE)
  install(FILES ${suites}/random.h DESTINATION ${package_folder}/suites)
  file(MAKE_DIRECTORY ${built_package})
  file(CREATE_LINK ${suites} ${built_package}/suites SYMBOLIC)
endif()

configure_file(heaprig-config.cmake.in ${built_package}/heaprig-config.cmake @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/runtime/variants.cmake ${built_package} COPYONLY)
write_basic_package_version_file(${built_package}/heaprig-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${built_package}/heaprig-config.cmake ${built_package}/heaprig-config-version.cmake
              ${built_package}/variants.cmake DESTINATION ${package_folder})
