#!/usr/bin/env bash
# Runs the steps of the installed workflows, as they are written there, on a local repository.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

install_into prefix
mkdir bin
ln -s "$source_folder/harness/packaging/tests/mock_gh.sh" bin/gh
export PATH=$scratch/bin:$scratch/prefix/bin:$PATH HEAPRIG_SHARE=$scratch/prefix/share/heaprig
export XDG_CACHE_HOME=$scratch/cache GIT_CONFIG_GLOBAL=/dev/null
export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com
export GITHUB_WORKFLOW=heaprig GITHUB_SERVER_URL=https://example.com GITHUB_REPOSITORY=team/app
export GITHUB_RUN_ID=9 EXPERIMENT=e.yaml BUILD_COMMAND='mkdir out && cp bench out' BUILD_DIR=out
export MAX_TIME=5m
# shellcheck disable=SC2016 # no shell may ever expand this
readonly awkward='$(touch${IFS}'$scratch'/ran)`id`";<b>@team'

# step FILE NAME STATUS: runs that step's script, and leaves what it summed up in $summary.
step() {
  local script output status=0
  script=$(awk -v name="- name: $2" '
    indent { if (index($0, indent) != 1) exit; print }
    substr($0, length - length(name) + 1) == name { found = 1 }
    found && /run: \|$/ { indent = substr($0, 1, index($0, "r") - 1) " " }' "$1")
  [[ $script ]] || fail "$1 has no step $2"
  export GITHUB_STEP_SUMMARY=$scratch/summary RUNNER_TEMP=$scratch/test_$running_test
  : >"$GITHUB_STEP_SUMMARY"
  output=$(bash -eo pipefail -c "$script" 2>&1) || status=$?
  summary=$(<"$GITHUB_STEP_SUMMARY")
  ((status == $3)) || fail "$output"$'\n'"$2 exited with $status, not $3"
  [[ ! -e $scratch/ran ]] || fail "a shell ran some text in $2"
}

gate() { step "$HEAPRIG_SHARE/github/pull-request.yml" Gate "$1"; }
night() { step "$HEAPRIG_SHARE/github/nightly.yml" Measure "$1"; }

comment() {
  COMMENTS=$PWD/comments GH_TOKEN=token NUMBER=7 COMMIT=$1 \
    step "$HEAPRIG_SHARE/github/pull-request.yml" Comment 0
}

lacks() { [[ $1 != *"$2"* ]] || fail "did not expect \"$2\" in: $1"; }

commit() { git add bench e.yaml && git commit --quiet --allow-empty -m "$1"; }

# takes NANOSECONDS [COMMAND TO RUN FIRST]
takes() {
  printf '#!/bin/sh\n%s\nEACH=%s exec "%s" "$@"\n' "${2:-}" "$1" \
    "$source_folder/harness/tests/data/steady_suite.sh" >bench
  chmod +x bench
}

new_repository() {
  git init --quiet --initial-branch main repository
  cd repository
  printf '%s\n' 'programs: [{name: p, benchmark: bench, filter: get}]' 'samples: 8' >e.yaml
  takes 1000
  commit first
}

# Commits the changes to a branch, and checks out its merge into the base, as GitHub does.
open_pull_request() {
  export GITHUB_BASE_REF=$awkward
  git update-ref "refs/remotes/origin/$GITHUB_BASE_REF" main
  git checkout --quiet --detach
  commit "$awkward"
  local head
  head=$(git rev-parse HEAD)
  git checkout --quiet --detach main
  git merge --quiet --no-ff --no-edit "$head"
}

test_a_pull_request_answers_only_for_its_own_change() {
  new_repository
  takes 2000 && commit "slower, on main"
  git checkout --quiet --detach main~
  open_pull_request
  git update-ref "refs/remotes/origin/$GITHUB_BASE_REF" \
    "$(git commit-tree -p main -m "faster again, since the merge" "main~^{tree}")"
  gate 0
  contains "$summary" '**Passed:** nothing regressed'
  contains "$summary" 'slower, on main'
  lacks "$summary" 'changes the experiment'
  [[ -s ../heaprig/report/index.html ]]

  GITHUB_BASE_REF=unfetched gate 2
  contains "$summary" 'fetch-depth'
  lacks "$summary" unchanged
}

test_a_slowdown_fails_until_its_label_accepts_it() {
  new_repository
  takes 1200
  open_pull_request
  ACCEPT_SLOWDOWN=false ACCEPT_UNDECIDED=true gate 1
  contains "$summary" '**Failed:** this is a regression'
  ACCEPT_SLOWDOWN=true gate 0
  contains "$summary" '**Passed:** the regression below is accepted'
  contains "$summary" '| regressed | get | time | 1.00 µs | 1.20 µs | +20.0% |'
}

test_accepting_a_slowdown_hides_nothing_that_is_undecided() {
  new_repository
  takes 1200
  echo 'budgets: {request_p99: 1ms}' >>e.yaml
  open_pull_request
  ACCEPT_SLOWDOWN=true gate 3
  contains "$summary" 'accepted as intended, but not all could be judged'
  contains "$summary" 'changes the experiment'
  ACCEPT_SLOWDOWN=true ACCEPT_UNDECIDED=true gate 0
}

test_no_label_accepts_a_crash_a_broken_budget_or_bad_input() {
  export ACCEPT_SLOWDOWN=true ACCEPT_UNDECIDED=true
  new_repository
  takes 1000 'exit 1'
  open_pull_request
  gate 1
  takes 1000
  echo 'budgets: {time: 900ns}' >>e.yaml
  open_pull_request
  gate 1
  contains "$summary" 'which no label accepts'
  EXPERIMENT=missing.yaml gate 2
  contains "$summary" '**Failed:** heaprig gave no verdict'
}

test_a_commit_that_does_not_build_is_undecided() {
  new_repository
  open_pull_request
  BUILD_COMMAND=false gate 3
  contains "$summary" 'cannot build'
  BUILD_COMMAND=false ACCEPT_UNDECIDED=true gate 0
}

test_a_long_verdict_is_cut_to_fit_a_comment() {
  new_repository
  open_pull_request
  mkdir bin
  # shellcheck disable=SC2016
  printf '#!/bin/sh\ncd "$RUNNER_TEMP/heaprig"; seq -f "%%g µs" 200000 >gate.md; : >gate.json' >bin/heaprig
  chmod +x bin/heaprig
  PATH=$PWD/bin:$PATH gate 0
  (($(wc -c <"$GITHUB_STEP_SUMMARY") < 1024 * 1024))
  cp -r ../heaprig gate
  echo '[]' >comments
  comment abc
  contains "$(jq -r '.[0].body' comments | tail -5)" $' µs\n\nThis is cut short'
}

test_one_comment_is_updated_and_other_comments_are_left() {
  jq -n '[{login: "user", body: "<!-- heaprig: heaprig --> quoted"}, {login: "user", body: "hello"},
          {login: "github-actions[bot]", body: "<!-- heaprig: another workflow -->"}]
         | [to_entries[] | {id: (.key + 1), user: {login: .value.login}, body: .value.body}]' >comments
  local others
  others=$(jq -c . comments)
  mkdir gate
  echo "first $awkward" >gate/comment.md
  comment abc
  contains "$(jq -r '.[3].body' comments)" "first $awkward"
  rm -r gate
  comment def
  contains "$(jq -r '.[3].body' comments)" 'For def. [The run](https://example.com/team/app/actions/runs/9)'
  contains "$(jq -r '.[3].body' comments)" 'ended before it had a verdict'
  [[ $(jq -c 'del(.[3])' comments) == "$others" ]]
}

test_nights_keep_a_history_and_name_the_commit_that_regressed() {
  new_repository
  commit second && commit third
  night 3
  [[ ! -e heaprig-store ]]
  START=true BACKFILL=$awkward night 2
  START=true BACKFILL=HEAD~2..HEAD~1 night 0
  contains "$(heaprig export heaprig-store@"$(git rev-parse HEAD~1)")" get
  commit harmless
  takes 1200 && commit "slow $awkward"
  commit "harmless too"
  night 1
  contains "$summary" '| regressed | get'
  [[ ${summary#*The first bad commit} == *$'\n    '*"slow $awkward"* ]] || fail "$summary"
  commit later
  night 0
  lacks "$summary" 'first bad commit'
}

test_the_action_builds_a_package_only_when_the_cache_has_none() {
  local action=$source_folder/harness/github/action.yml keys
  mkdir -p bin source/harness
  cp -r "$source_folder/harness/github" source/harness
  printf '#!/bin/sh\necho "$*" >>"%s/log"\n' "$PWD" | tee source/dev >bin/sudo
  printf '#!/bin/sh\nmkdir -p build; : >build/heaprig_1.deb\n' >bin/cpack
  chmod +x source/dev bin/*
  export PATH=$PWD/bin:$PATH GITHUB_ACTION_PATH=$PWD/source/harness/github
  export GITHUB_OUTPUT=$PWD/output GITHUB_ENV=$PWD/env
  for _ in missed hit; do
    step "$action" 'Name the package' 0
    step "$action" 'Install the package' 0
  done
  [[ $(grep -c '^build$' log) == 1 && $(grep -c 'install.*/heaprig-package/heaprig_1.deb$' log) == 2 ]]
  grep -qx HEAPRIG_SHARE=/usr/share/heaprig env
  touch source/new.c
  step "$action" 'Name the package' 0
  mapfile -t keys <output
  [[ ${keys[0]} == "${keys[1]}" && ${keys[1]} != "${keys[2]}" ]]
}

run_tests
