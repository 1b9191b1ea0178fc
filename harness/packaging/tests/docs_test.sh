#!/usr/bin/env bash
# Checks the examples in README.md and docs/, or in the pages named after the build's folder.
# A page runs from top to bottom in one folder. docs/packaging.md lists the marks.
# shellcheck source-path=SCRIPTDIR
mapfile -t pages < <((($# < 2)) || realpath "${@:2}")
source "$(dirname "$0")/support.sh"

((${#pages[@]})) || pages=("$source_folder"/README.md "$source_folder"/docs/*.md)
readonly heaprig=$scratch/prefix/bin/heaprig

# What every page may take for granted: heaprig installed, a build and a store with three runs.
prepare() {
  install_into prefix
  mkdir -p bin start/build
  ln -s "$source_folder/harness/packaging/tests/brief_heaprig.sh" bin/heaprig
  PATH=$scratch/bin:$PATH
  PKG_CONFIG_PATH=$(find "$scratch/prefix" -name pkgconfig)${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  export PKG_CONFIG_PATH CMAKE_PREFIX_PATH=$scratch/prefix HEAPRIG=$heaprig
  export SOURCE=$source_folder BUILD=$build_folder
  ln -s "$scratch"/prefix/{bin,libexec,share} start/build
  read -ra flags < <(pkg-config --cflags --libs heaprig)
  cc -O2 "$source_folder/suites/example/queue.c" "${flags[@]}" -o start/build/my_bench
  cp start/build/my_bench start/build/my_suite
  # An experiment that names java must load on a machine without it.
  command -v java >/dev/null || ln -s "$(type -P false)" bin/java
  echo '{benchmarks: objects/ring, matrix: {strategy: [generational, glibc], cores: 1}}' >ring.yaml
  for label in v1 v2 v3; do
    quietly "$heaprig" run ring.yaml --samples 6 --sample-time 1ms --no-report --label $label \
      --out start/out
  done
}

marked() { [[ " $marks " == *" $1 "* ]]; }
mark_value() { [[ " $marks " =~ \ $1=([^ ]+) ]] && echo "${BASH_REMATCH[1]}"; }

# Prints the block's calls of heaprig, less quoted words and comments.
heaprig_calls() {
  sed -e ':join' -e '/\\$/{N;s/\\\n//;bjoin' -e '}' <<<"$block" |
    sed -E -e "s/'[^']*'|\"[^\"]*\"|#.*|\<[A-Z_]+=[^ ]*//g" -e 's/[|&;]/\n/g' |
    sed -En 's/^ *(sudo +)?([^ ]*\/)?heaprig +([a-z])/\3/p'
}

# Nothing is run, but each heaprig command and its options must be in the help.
check_options() {
  local words word help
  bash -n <<<"$block" || return
  while read -ra words; do
    help=$("$heaprig" help "${words[0]/#help/run}") || return
    for word in "${words[@]}"; do
      if [[ $word =~ ^--?[a-z][a-z-]* ]] && ! grep -qE "^  (-., )?${BASH_REMATCH[0]}[,= ]" <<<"$help"; then
        echo "heaprig ${words[0]} has no option $word"
        return 1
      fi
    done
  done < <(heaprig_calls)
}

check_sh() {
  if ! marked test || { marked slow && [[ ! ${HEAPRIG_SLOW_EXAMPLES:-} ]]; }; then
    check_options
    return
  fi
  local status=0 expected
  expected=$(mark_value status || echo 0)
  EXPECTED_STATUS=$expected bash -eo pipefail -c "$block" || status=$?
  ((status == expected)) || ! echo "exited with $status, not $expected"
}

# The lines that are shown must come in that order, and with none between but where `...` stands.
check_console() {
  bash -c "$(sed -n 's/^\$ //p' <<<"$block")" 2>&1 | sed 's/ *$//' >.printed
  local line pattern=$'*\n'
  while IFS= read -r line; do
    if [[ $line == '$ '* || $line =~ ^\ *\.\.\.$ ]]; then
      pattern+='*'
    else
      pattern+=$line$'\n'
    fi
  done < <(printf '%s\n' "$block" | sed 's/[][*?\\(]/\\&/g')
  local printed
  printed=$'\n'$(<.printed)$'\n'
  # shellcheck disable=SC2053 # it is a pattern
  [[ $printed == $pattern* ]] || ! echo "it printed:$printed"
}

# A sound experiment may still be more than this machine can measure, which is status 3.
check_yaml() {
  grep -qE '^(benchmarks|programs):' <<<"$block" || return 0
  local file status=0
  file=$(mark_value file || echo .example.yaml)
  echo "$block" >"$file"
  "$heaprig" run "$file" --dry-run --sample-time 1ms || status=$?
  ((status == 0 || status == 3))
}

check_c() {
  local header
  {
    if ! grep -qE '^int main|^HR_BENCHMARK' <<<"$block" || ! grep -q '^#include' <<<"$block"; then
      printf '#include <%s.h>\n' stdio stdlib string unistd
      for header in "$scratch"/prefix/include/heaprig/*.h; do
        echo "#include <heaprig/${header##*/}>"
      done
    fi
    if grep -qE '^(static .*\) \{|int main|HR_BENCHMARK)' <<<"$block"; then
      printf '%s\n' "$given" "$block"
    else
      grep '^#include' <<<"$block" || true
      printf '%s\n' 'hr_status example(hr_thread *thread, hr_bench *bench) {' "$given {" \
        "$(grep -v '^#include' <<<"$block")" '} return HR_OK; }'
    fi
  } >.example.c
  cc -fsyntax-only -Werror -I"$scratch/prefix/include" .example.c
}

check_sql() {
  command -v sqlite3 >/dev/null || ! echo "sqlite3 is missing (Debian: sqlite3)" || return
  sqlite3 -bail out/results.db <<<"$block"
}

# attempt LINE COMMAND...
attempt() {
  local output
  if output=$("${@:2}" 2>&1 </dev/null); then
    checked=$((checked + 1))
  else
    printf '%s:%d: this example fails:\n%s\n\n' "${page#"$source_folder"/}" "$1" "$output" >&2
    failed=$((failed + 1))
  fi
}

finish_block() {
  local file language=${marks%% *}
  block=${block%$'\n'}
  if file=$(mark_value file); then
    mkdir -p "$(dirname "$file")"
    echo "$block" >"$file"
  fi
  if [[ $language =~ ^(sh|console|yaml|c|sql)$ ]] && ! marked skip; then
    attempt "$start" "check_$language"
  fi
}

check_page() {
  local line number=0 start=0 marks block given='' indent
  while IFS= read -r line; do
    number=$((number + 1))
    if ((start)) && [[ $line =~ ^\ *\`\`\`$ ]]; then
      finish_block
      start=0 given=''
    elif ((start)); then
      block+=${line#"$indent"}$'\n'
    elif [[ $line =~ ^(\ *)\`\`\`(.*) ]]; then
      start=$number indent=${BASH_REMATCH[1]} marks=${BASH_REMATCH[2]} block=''
    elif [[ $line =~ ^\<!--\ given:\ (.*)\ --\>$ ]]; then
      given+=${BASH_REMATCH[1]}
    elif [[ $line =~ ^\<!--\ setup:\ (.*)\ --\>$ ]]; then
      attempt "$number" bash -ec "${BASH_REMATCH[1]}"
    fi
  done <"$page"
}

prepare
checked=0 failed=0
for page in "${pages[@]}"; do
  folder=$(mktemp -d -p "$scratch")
  cp -a "$scratch"/start/. "$folder"
  cd "$folder"
  check_page
done
echo "$checked examples hold, $failed fail"
((checked > 0 && failed == 0)) || exit 1
