#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

install_into "$scratch/first"
prefix="$scratch/moved 접두사"
mv first "$prefix"
heaprig=$prefix/bin/heaprig

test_a_moved_prefix_runs_quick_through_a_link() {
  ln -s "$heaprig" link
  reports_quick ./link --filter objects/ring --set cores=1
}

test_every_suite_helper_and_experiment_is_installed() {
  diff <("$build_folder/bin/heaprig" list --format json) <("$heaprig" list --format json)
  local file
  for file in helpers/{supervise,neighbour,malloc_probe.so,allocations.so} peers/{idle,twins.jar}; do
    [[ ! -e $build_folder/libexec/heaprig/$file || -s $prefix/libexec/heaprig/$file ]] ||
      fail "$file is not installed"
  done
}

test_no_installed_text_names_the_checkout() {
  if grep -rIlF -e "$source_folder/" -e "$build_folder/" "$prefix"/{lib*,share/heaprig}; then
    fail "these files would break without the checkout"
  fi
}

test_the_libraries_export_only_hr_symbols() {
  # C++ emits a weak copy of each inline function that the shim uses; those clash with nothing.
  local symbols strays
  symbols=$(find "$prefix" -name '*.a' -exec nm -g --defined-only {} + |
    awk 'NF == 3 && !($2 ~ /[WVu]/ && $3 ~ /^(_Z|DW\.ref\.|__clang_call)/) { print $3 }')
  contains "$symbols" hr_runtime_start
  contains "$symbols" hr_bench_register
  strays=$(grep -Ev '^(hr_|main$)' <<<"$symbols" || true)
  [[ -z $strays ]] || fail "make these static, or start them with hr_: $strays"
}

test_each_header_compiles_alone_in_plain_c11() {
  cc -std=c11 -Wall -Wextra -Wno-unused-function -Werror -fsyntax-only -I"$prefix/include" \
    -x c "$prefix"/include/heaprig/*.h
}

# completions WORD...: what Tab offers at the end of `heaprig WORD...`
completions() {
  # shellcheck source=../completion.sh
  source "$prefix/share/bash-completion/completions/heaprig"
  COMP_WORDS=("$heaprig" "$@")
  COMP_CWORD=$#
  _heaprig "$heaprig" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  echo "${COMPREPLY[*]}"
}

test_tab_completes_commands_options_formats_and_experiments() {
  touch quiet.yaml
  [[ $(completions ga) == gate ]]
  [[ $(completions run --dry) == --dry-run ]]
  [[ $(completions gate --format ju) == junit ]]
  [[ $(completions gate --format = ju) == junit ]]
  [[ $(completions run qui) == "quick quiet.yaml" ]]
  [[ $(completions run --dry-run quic) == quick ]]
  [[ $(completions run --out qui) == "" ]]
}

test_the_man_page_has_every_command_and_option() {
  local command option section
  for command in $(completions ''); do
    section=$(sed -n "/^\.SS $command\$/,/^\.S[SH]/p" "$prefix/share/man/man1/heaprig.1")
    contains "$section" "heaprig $command"
    for option in $(completions "$command" --); do
      [[ $option == --help ]] || contains "${section//\\/}" "$option"
    done
  done
}

test_find_package_builds_the_runtime_example_without_google_benchmark() {
  copy_example runtime list
  build_project list build -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON
  sums_its_list build/list
}

test_the_gate_catches_a_slowdown_in_the_example_suite() {
  copy_example suites mine
  build_project mine candidate -DCMAKE_PREFIX_PATH="$prefix"
  mkdir baseline
  cp candidate/my_suite baseline
  sed -i 's/memset(message, 1, size);/for (int n = 0; n < 200; n++) { & hr_bench_keep(message); }/' \
    mine/queue.c
  quietly cmake --build candidate
  local status=0 verdicts
  verdicts=$("$heaprig" gate mine/queue.yaml --baseline baseline --candidate candidate \
    --set size=256 --sample-time 1ms --format csv) || status=$?
  ((status == 1)) || fail "the gate exited with $status: $verdicts"
  grep -q 'mine/queue.*time.*regressed' <<<"$verdicts"
}

test_the_arena_example_stands_in_a_report_beside_pooled_and_tcmalloc() {
  cp -r "$prefix/share/doc/heaprig/suites/arena" .
  build_project arena build -DCMAKE_PREFIX_PATH="$prefix"
  quietly "$heaprig" run arena/arena.yaml --build build --filter buffers/cycle --samples 1 \
    --sample-time 1ms --out out
  local strategy
  for strategy in arena pooled tcmalloc; do
    grep -Eq "^\| (buffers/cycle \| )?$strategy \|.* [nµ]s " out/report/index.md ||
      fail "no time for $strategy"
    grep -rq --include='*.svg' ">$strategy<" out/report/charts || fail "no chart has $strategy"
  done
}

run_tests
