#!/bin/sh
# A suite of two benchmarks that says that each operation took $EACH ns.
case $1 in
  *list*)
    each='"strategies": [{"name": "arena"}, {"name": "slab"}],
          "axes": [{"name": "size", "type": "bytes", "default": "256"}]'
    echo "{\"protocol\": 1, \"benchmarks\": [{\"name\": \"get\", $each}, {\"name\": \"put\", $each}]}"
    ;;
  *calibrate) echo '{"status": "ok", "operations": 10}' ;;
  *) echo "{\"status\": \"ok\", \"metrics\": {\"time\": ${EACH:?}, \"peak_rss\": 4096000, \"paused_share\": 0}}" ;;
esac >"$HEAPRIG_REPLY"
