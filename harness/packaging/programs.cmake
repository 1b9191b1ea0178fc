# Installs heaprig and all that it runs. It finds its parts from its own path, so bin/,
# libexec/heaprig/ and share/heaprig/ are fixed.

# Installs each target that is built under HR_SUITE_DIR, in the same place under the prefix.
function(hr_install_suites folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(output ${target} RUNTIME_OUTPUT_DIRECTORY)
    cmake_path(IS_PREFIX HR_SUITE_DIR "${output}" shipped)
    if(shipped)
      file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${output})
      install(TARGETS ${target} DESTINATION ${destination})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    hr_install_suites(${child})
  endforeach()
endfunction()

install(TARGETS heaprig DESTINATION bin)
hr_install_suites(${PROJECT_SOURCE_DIR})
if(TARGET java_twins)
  install(FILES ${HR_SUITE_DIR}/peers/twins.jar DESTINATION libexec/heaprig/peers)
endif()

install(FILES ${HR_DATA_DIR}/build.ini DESTINATION share/heaprig)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/suites/experiments ${PROJECT_SOURCE_DIR}/results/nightly
                  ${PROJECT_SOURCE_DIR}/harness/shards ${PROJECT_SOURCE_DIR}/harness/github
        DESTINATION share/heaprig USE_SOURCE_PERMISSIONS OPTIONAL
        REGEX "/(action\\.yml|set-up\\.sh)$" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/plots/charts/scripts/ DESTINATION share/heaprig/charts)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC OPTIONAL)
# These keep their places, so that the links between the pages hold.
foreach(folder docs plots/gallery runtime/example suites/example suites/arena)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder}
          OPTIONAL PATTERN build EXCLUDE)
endforeach()
install(FILES completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME heaprig)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT heaprig.1 DEPENDS heaprig manual.sh COMMENT "Writing the man page"
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:heaprig> heaprig.1 VERBATIM)
  add_custom_target(manual ALL DEPENDS heaprig.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heaprig.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
