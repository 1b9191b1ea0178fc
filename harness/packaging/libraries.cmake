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

configure_file(heaprig-config.cmake.in ${built_package}/heaprig-config.cmake @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/runtime/variants.cmake ${built_package} COPYONLY)
write_basic_package_version_file(${built_package}/heaprig-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${built_package}/heaprig-config.cmake ${built_package}/heaprig-config-version.cmake
              ${built_package}/variants.cmake DESTINATION ${package_folder})
