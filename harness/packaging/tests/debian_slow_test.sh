#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

command -v dpkg-shlibdeps >/dev/null || skip "dpkg-shlibdeps is missing (Debian: dpkg-dev)"

test_the_package_names_its_libraries_and_runs_quick_when_unpacked() {
  quietly cpack --config "$build_folder/CPackConfig.cmake" -B .
  local depends package
  depends=$(dpkg-deb --field heaprig_*.deb Depends)
  for package in gnuplot-nox libbenchmark libglib2.0 libhwloc libjson-c libsqlite3 libyaml; do
    contains "$depends" "$package"
  done
  dpkg-deb --extract heaprig_*.deb root
  reports_quick root/usr/bin/heaprig
}

run_tests
