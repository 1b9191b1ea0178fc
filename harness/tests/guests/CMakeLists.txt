# Each scenario boots a guest; see boot.sh. They share downloads, so they run one at a time.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.sh)
foreach(scenario IN LISTS scenarios)
  get_filename_component(name ${scenario} NAME_WE)
  add_test(NAME guest_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/boot.sh ${PROJECT_BINARY_DIR} ${scenario})
  set_tests_properties(guest_${name} PROPERTIES LABELS "slow;guest" RESOURCE_LOCK guest
                                                SKIP_RETURN_CODE 77)
endforeach()
