#!/bin/bash
# The guest's first process. A scenario that needs another one defines `hand_over`, which must
# arrange for `/init scenario` to be run.
export PATH=/build/bin:/usr/sbin:/usr/bin:/busybox
# shellcheck source=harness/tests/guests/checks.sh
source /guest/checks.sh
# shellcheck source=/dev/null
source /guest/scenario.sh

if [[ ${1:-} != scenario ]]; then
  busybox mkdir /busybox
  /usr/bin/busybox --install -s /busybox
  [[ -e /bin/sh ]] || ln -s busybox /bin/sh
  mount -t proc proc /proc
  mount -t sysfs sysfs /sys
  mount -t devtmpfs devtmpfs /dev
  ln -s /proc/self/fd /dev/fd
  chmod 755 /
  chmod 1777 /tmp
  printf '%s\n' root:x:0:0::/:/bin/bash tester:x:1000:1000::/tmp:/bin/bash >/etc/passwd
  printf '%s\n' root:x:0: tester:x:1000: >/etc/group
  if declare -F hand_over >/dev/null; then
    hand_over
  fi
fi
(
  set -eEuo pipefail
  trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"' ERR
  cd /tmp
  scenario
  echo "scenario passed"
)
busybox reboot -f
