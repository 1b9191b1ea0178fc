#!/usr/bin/env bash
# manual.sh HEAPRIG FILE: writes the man page from the program's own help.
set -euo pipefail
heaprig=$1

escape() { sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`/\\(ga/g' -e 's/^\./\\\&./'; }

# Turns GLib's help into a synopsis, paragraphs and a list of options.
describe() {
  printf '.SS %s\n' "$1"
  "$heaprig" "$1" --help | sed 's/…/.../g' | escape | awk '
    NR == 1 || /^(Application |Help )?Options:$/ || /\\-\\-help/ && /^  / { next }
    NR == 2 { sub(/^ +/, ""); print "\\fB" $0 "\\fR"; gap = 1; next }
    /^$/ { gap = 1; next }
    /^  \\-/ { sub(/^ +/, ""); sub(/  +/, "\\fR\n"); print ".TP\n\\fB" $0; next }
    { if (gap) print ".PP"; gap = 0; print }'
}

page() {
  local help command
  help=$("$heaprig" --help)
  printf '.TH HEAPRIG 1 "" "%s" "User Commands"\n' "$("$heaprig" --version)"
  cat <<'END'
.nh
.ad l
.SH NAME
heaprig \- benchmarks and regression tests for memory management
.SH SYNOPSIS
.B heaprig
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
END
  sed -e '1,2d' -e '/^$/,$d' <<<"$help" | escape
  echo .SH COMMANDS
  while read -r command _; do
    describe "$command"
  done < <(sed -n '/^Commands:/,/^$/s/^  //p' <<<"$help")
  echo '.SH EXIT STATUS'
  sed -n 's/^Exit status: //p' <<<"$help" | escape
  cat <<'END'
.SH FILES
These are under the prefix that holds
.IR bin/heaprig .
.TP
.I libexec/heaprig/
The shipped suites.
.TP
.I share/heaprig/experiments/
The shipped experiments, which are also models for your own.
.TP
.I share/doc/heaprig/
The manual, and two example projects.
.SH SEE ALSO
.BR cgroups (7),
.BR gnuplot (1),
.BR hwloc (7)
END
}

page >"$2.new"
mv "$2.new" "$2"
