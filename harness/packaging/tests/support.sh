# shellcheck shell=bash
# For scripts that are called as `NAME_test.sh BUILD_FOLDER` and start in an empty scratch folder.
set -Eeuo pipefail

source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
build_folder=$(realpath "${1:?give the folder of a build}")
# shellcheck source=runtime/tests/support/skip.sh
source "$source_folder/runtime/tests/support/skip.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$output"$'\n'"failed: $*"
}

# contains TEXT PART
contains() { [[ $1 == *"$2"* ]] || fail "expected \"$2\" in: $1"; }

# Naming the component keeps the manifest of a real installation from being overwritten.
install_into() { quietly cmake --install "$build_folder" --prefix "$1" --component Unspecified; }

# conda_forge FOLDER PACKAGE...
conda_forge() {
  command -v micromamba >/dev/null || skip "micromamba is missing; it fetches conda-forge's builds"
  quietly micromamba create --yes --override-channels -c conda-forge -p "$@"
}

# build_project SOURCE BUILD [CMAKE_OPTION...]
build_project() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2" --parallel "$(nproc)"
}

# copy_example suites|runtime FOLDER
copy_example() { cp -r "$source_folder/$1/example" "$2"; }

# sums_its_list COMMAND...: the runtime's example gives the right sum, and had to collect.
sums_its_list() {
  local output
  output=$("$@")
  [[ $output =~ ^sum\ 5000050000\ after\ [1-9] ]] || fail "the example printed: $output"
}

# reports_quick HEAPRIG [OPTION...]
reports_quick() {
  quietly "$1" run quick --samples 1 --sample-time 1ms --out quick "${@:2}"
  grep -q 'image/svg' quick/report/index.html
}

# Runs each function whose name starts with test_, in a folder of its own.
run_tests() {
  local name running_test status passed=0 skipped=0
  for name in $(compgen -A function test_); do
    running_test=${name#test_}
    echo "$running_test"
    mkdir "$scratch/$name"
    # In the foreground, testing the status would turn `set -e` off inside the test.
    (
      cd "$scratch/$name"
      "$name"
    ) &
    wait $! && status=0 || status=$?
    case $status in
      0) passed=$((passed + 1)) ;;
      77) skipped=$((skipped + 1)) ;;
      *) exit "$status" ;;
    esac
  done
  ((skipped == 0)) || report_skips "$passed passed, 0 failed, $skipped skipped"
  ((passed > 0)) || exit 77
}
