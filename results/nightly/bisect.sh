#!/usr/bin/env bash
# One step of `git bisect run`: builds the commit at hand and gates it against a good build.
set -uo pipefail

if (($# < 4)); then
  echo "usage: git bisect run bisect.sh EXPERIMENT GOOD_BUILD BUILD COMMAND..." >&2
  exit 255
fi

"${@:4}" >&2 || exit 125
"${HEAPRIG:-heaprig}" gate "$1" --baseline "$2" --candidate "$3"
case $? in
  0) exit 0 ;;
  1) exit 1 ;;
  3) exit 125 ;; # git would take 3 for a bad commit; this one is skipped
  *) exit 255 ;; # a mistake in the command stops the search
esac
