if(TARGET hr_bench)
  # Aligned functions keep a relink from moving a user's benchmark too, and libstdc++ lets a
  # project in C alone link the shim.
  target_compile_options(hr_bench INTERFACE -falign-functions=64)
  set_property(TARGET hr_bench APPEND PROPERTY INTERFACE_LINK_LIBRARIES stdc++)
endif()

if(NOT hr_top_level)
  return()
endif()

include(GNUInstallDirs)
include(libraries.cmake)
if(TARGET heaprig)
  include(programs.cmake)
  include(debian.cmake)
  if(HEAPRIG_TESTS)
    add_subdirectory(tests)
  endif()
endif()
