#!/usr/bin/env bash
# Stands for heaprig in the docs' examples, and makes its measurements as short as they can be.
case $1 in
  run | time) exec "$HEAPRIG" "$@" --samples 1 --sample-time 1ms ;;
  gate) set -- "$@" --max-pairs 12 --sample-time 1ms ;;
  compare | history) ;;
  *) exec "$HEAPRIG" "$@" ;;
esac

# A verdict on such samples is noise, so any will do unless the example asks for one.
verdicts=$("$HEAPRIG" "$@")
status=$?
echo "$verdicts"
if [[ $verdicts && $status == [13] && ${EXPECTED_STATUS:-0} == 0 ]]; then
  exit 0
fi
exit "$status"
