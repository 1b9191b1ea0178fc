# Finds what HEAPRIG_PARTS needs, and names all that is missing in one message.
set(hr_missing "")
set(hr_missing_packages "")

macro(hr_note_missing what package)
  string(APPEND hr_missing "  ${what}\n")
  string(APPEND hr_missing_packages " ${package}")
endmacro()

# Makes the target PkgConfig::NAME.
macro(hr_require name module package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    hr_note_missing(${module} ${package})
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  hr_note_missing("pkg-config, which finds the others" pkg-config)
endif()

hr_require(UTF8PROC libutf8proc libutf8proc-dev)
hr_require(XXHASH libxxhash libxxhash-dev)

if(NOT HEAPRIG_PARTS STREQUAL "runtime")
  hr_require(JSONC json-c libjson-c-dev)
  find_package(benchmark 1.7.1 QUIET)
  if(NOT benchmark_FOUND)
    hr_note_missing("Google Benchmark>=1.7.1" libbenchmark-dev)
  endif()
endif()

if(HEAPRIG_PARTS STREQUAL "all")
  hr_require(CAPSTONE capstone libcapstone-dev)
  hr_require(DW libdw libdw-dev)
  hr_require(GLIB glib-2.0>=2.68 libglib2.0-dev)
  hr_require(HWLOC hwloc>=2.4 libhwloc-dev)
  hr_require(SQLITE sqlite3 libsqlite3-dev)
  hr_require(YAML yaml-0.1 libyaml-dev)
  find_library(HEAPRIG_IBERTY iberty)
  find_path(HEAPRIG_IBERTY_HEADERS libiberty/demangle.h)
  if(NOT HEAPRIG_IBERTY OR NOT HEAPRIG_IBERTY_HEADERS)
    hr_note_missing(libiberty libiberty-dev)
  endif()
  add_library(Iberty::demangle UNKNOWN IMPORTED)
  set_target_properties(Iberty::demangle PROPERTIES IMPORTED_LOCATION ${HEAPRIG_IBERTY}
                        INTERFACE_INCLUDE_DIRECTORIES ${HEAPRIG_IBERTY_HEADERS})
  find_program(HEAPRIG_GNUPLOT gnuplot)
  if(NOT HEAPRIG_GNUPLOT)
    message(WARNING "heaprig will build, but its reports need gnuplot (Debian: gnuplot-nox)")
  endif()
endif()

if(HEAPRIG_TESTS)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check>=0.13)
  if(NOT CHECK_FOUND)
    hr_note_missing("check>=0.13, unless you pass -DHEAPRIG_TESTS=OFF" check)
  endif()
endif()

if(hr_missing)
  message(FATAL_ERROR "heaprig needs libraries that were not found:\n${hr_missing}"
                      "On Debian or Ubuntu:\n  apt-get install${hr_missing_packages}\n"
                      "If they are in another prefix, pass -DCMAKE_PREFIX_PATH=PREFIX.")
endif()
