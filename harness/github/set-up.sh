#!/usr/bin/env bash
# The steps of action.yml. They run in heaprig's source, which GitHub fetches without its history.
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly packages=$RUNNER_TEMP/heaprig-package

# A package suits only the release that it was built on.
name() {
  local sum
  sum=$(find . \( -name .git -o -path ./build \) -prune -o -type f -print0 | LC_ALL=C sort -z |
    xargs -0 sha256sum /etc/os-release | sha256sum)
  echo "key=heaprig-package-$(uname -m)-${sum%% *}" >>"$GITHUB_OUTPUT"
}

install() {
  sudo apt-get update -qq
  if ! compgen -G "$packages/*.deb" >/dev/null; then
    sudo apt-get install -qq -y dpkg-dev file
    ./dev build
    cpack --config build/CPackConfig.cmake -B build
    mkdir -p "$packages"
    mv build/heaprig_*.deb "$packages"
  fi
  sudo apt-get install -qq -y "$packages"/*.deb

  # The user's own systemd delegates a cgroup, so that limits need no root.
  sudo loginctl enable-linger "$UID"
  sudo systemctl start "user@$UID"
  printf '%s\n' "XDG_RUNTIME_DIR=/run/user/$UID" HEAPRIG_SHARE=/usr/share/heaprig >>"$GITHUB_ENV"
}

case ${1:-} in
  name) name ;;
  install) install ;;
  *) echo "usage: set-up.sh name|install" >&2 && exit 2 ;;
esac
