#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

if ! command -v actionlint >/dev/null; then
  conda_forge "$PWD/tools" actionlint
  PATH=$PWD/tools/bin:$PATH
fi

# It also runs shellcheck on each step, and finds untrusted text that is pasted into a script.
test_the_workflows_and_the_action_pass_actionlint() {
  git init --quiet .
  mkdir -p .github/workflows
  cp -r "$source_folder/harness/github" action
  mv action/{pull-request,nightly}.yml .github/workflows
  sed -i 's|OWNER/heaprig/harness/github@COMMIT|./action|' .github/workflows/*
  actionlint .github/workflows/* "$source_folder"/{.github/workflows,harness/shards}/*.yml
}

run_tests
