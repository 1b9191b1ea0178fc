#!/usr/bin/env bash
# What ctest prints of tests that cannot run here.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

sample=$build_folder/runtime/tests/support/skip_sample

# through_ctest COMMAND...: what ctest prints for that one test, with this build's settings.
through_ctest() {
  sed "s|$build_folder|$PWD|" "$build_folder/CTestCustom.cmake" >CTestCustom.cmake
  printf '%s\n' "add_test(sample $(printf '"%s" ' "$@"))" \
    'set_tests_properties(sample PROPERTIES SKIP_RETURN_CODE 77)' >CTestTestfile.cmake
  ctest 2>&1 || true
}

# script_through_ctest LINE...
script_through_ctest() {
  printf '%s\n' "source '$source_folder/harness/packaging/tests/support.sh'" "$@" run_tests >some.sh
  through_ctest bash "$PWD/some.sh" "$build_folder"
}

test_a_skip_among_passes_shows_with_its_reason_and_the_counts() {
  printed=$(through_ctest "$sample")
  contains "$printed" 'skip_sample: skipped second_needs_a_tool[1]: no tool here'
  contains "$printed" 'skip_sample: 1 passed, 0 failed, 2 skipped'
}

test_a_program_that_only_skips_is_skipped() {
  contains "$(CK_RUN_CASE=dies_with_a_tool through_ctest "$sample")" '***Skipped'
}

test_a_skip_does_not_hide_a_failure() {
  contains "$(SAMPLE_FAILS=1 through_ctest "$sample")" '***Failed'
}

test_a_script_goes_on_after_a_skip() {
  printed=$(script_through_ctest 'test_a() { skip no tool; }' 'test_b() { true; }')
  contains "$printed" 'some: skipped a: no tool'
  contains "$printed" 'some: 1 passed, 0 failed, 1 skipped'
  contains "$(script_through_ctest 'test_a() { skip no tool; }')" '***Skipped'
  contains "$(script_through_ctest 'test_a() { skip no; }' 'test_b() { false; true; }')" '***Failed'
}

run_tests
