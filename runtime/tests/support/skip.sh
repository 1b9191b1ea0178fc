# shellcheck shell=bash
# For shell tests, what SKIP in test.h is for those in C.

# ctest hides the output of a script that passes, so CTestCustom.cmake.in prints the log.
report_skips() {
  printf '%s: %s\n' "$(basename "$0" .sh)" "$*" | tee -a "${HEAPRIG_SKIP_LOG:-/dev/null}"
}

# skip REASON: ends the running test, or else the whole script, as skipped.
skip() {
  report_skips "skipped${running_test:+ $running_test}: $*"
  exit 77
}
