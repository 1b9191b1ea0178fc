#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

test_heaprig_passes_with_conda_forges_benchmark_hwloc_and_gnuplot() {
  # Apart, so that gnuplot's own GLib and SQLite stay out of the build.
  conda_forge "$PWD/libraries" benchmark libhwloc
  conda_forge "$PWD/tools" gnuplot
  mkdir bin
  ln -s "$PWD/tools/bin/gnuplot" bin
  PATH=$PWD/bin:$PATH
  gnuplot --version
  grep -H ^Version libraries/lib/pkgconfig/{benchmark,hwloc}.pc

  local tests=(plots_test harness_placement_test harness_programs_test suites_protocol_test)
  quietly cmake -S "$source_folder" -B build -DCMAKE_PREFIX_PATH="$PWD/libraries" \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-Og -DCMAKE_CXX_FLAGS_DEBUG=-Og
  quietly cmake --build build --parallel "$(nproc)" --target heaprig suites "${tests[@]}"
  contains "$(ldd build/bin/heaprig)" "$PWD/libraries/lib/libhwloc"
  contains "$(ldd build/libexec/heaprig/objects)" "$PWD/libraries/lib/libbenchmark"
  ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" \
    -R "^($(IFS='|' && echo "${tests[*]}"))\$"
  reports_quick build/bin/heaprig
}

run_tests
