# shellcheck shell=bash
# Bash completion for heaprig. Commands, options, formats and experiments are asked of the program.

_heaprig_words() {
  local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} help
  if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
    return
  fi
  help=$("$program" "$command" --help) || return
  if [[ $previous == --format ]]; then
    sed -n 's/.*--format=.* One of: \([^(]*\).*/\1/p' <<<"$help" | tr -d ,
  elif [[ $current == -* ]]; then
    sed -n 's/^  \(-., \)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help"
  elif [[ $help == *"] EXPERIMENT"* && ($previous != -* || ! $help =~ $previous(, --[a-z-]+)?=) ]]; then
    "$program" list experiments --format csv | sed -n '2,$s/^\([a-z0-9-]*\),.*/\1/p'
    return 3 # files too
  fi
}

_heaprig() {
  local current=$2 previous=$3 words
  # Bash splits --format=json into three words.
  if [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  words=$(_heaprig_words "${1/#\~/$HOME}" "$current" "$previous" 2>/dev/null)
  local status=$?
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" || true)
  if ((status == 3)); then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current" || true)
  fi
}

complete -o default -F _heaprig heaprig
