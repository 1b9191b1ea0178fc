#!/usr/bin/env bash
# Follows a new user through the committed tree, in minimal Debian 12 roots.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: fresh_debian.sh check FOLDER             `./dev run` as root and as an ordinary user in
                                                FOLDER/source; the .deb in FOLDER/package
       fresh_debian.sh enter ROOT COMMAND...    run a command in one of those roots

It needs root, debootstrap and git. $MIRROR replaces debootstrap's default mirror.
Mounts are made in a private namespace, and end with the command.
END
  exit 2
}

say() { printf '\n== %s\n' "$*" >&2; }

# enter ROOT COMMAND...
enter() {
  # shellcheck disable=SC2016 # the inner shell expands these
  unshare --mount --propagation private bash -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount --rbind /sys "$0/sys"
    mount --rbind /dev "$0/dev"
    exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"
  ' "$(realpath "$1")" "${@:2}"
}

# Keeps one untouched root to copy from, with this machine's proxy and date settings for apt.
bootstrap() {
  [[ ! -d base ]] || return 0
  say "debootstrap"
  rm -rf --one-file-system base.new # what an interrupted attempt left
  unshare --mount --propagation private \
    debootstrap --variant=minbase bookworm base.new ${MIRROR:+"$MIRROR"} >debootstrap.log || {
    tail debootstrap.log >&2
    exit 1
  }
  apt-config dump | { grep -Ei '^Acquire::(Check-|https?::Proxy)' || true; } \
    >base.new/etc/apt/apt.conf.d/99host
  mv base.new base
}

# reported FOLDER: the run there left a report with charts.
reported() {
  grep -q 'image/svg' "$1/heaprig-results/report/index.html"
  say "passed: $1/heaprig-results/report/index.html"
}

apt_install() { enter "$1" apt-get install -qq -y --no-install-recommends "${@:2}" >>apt.log; }

check_source() {
  say "./dev run, as root"
  cp -a base source
  git clone -q --no-hardlinks "$checkout" source/root/heaprig
  enter source /root/heaprig/dev run
  reported source/root/heaprig

  say "./dev run, as an ordinary user who has a package left to install with sudo"
  apt_install source sudo
  enter source apt-get remove -qq -y gnuplot-nox >>apt.log
  enter source useradd --create-home user
  echo 'user ALL=(ALL) NOPASSWD: ALL' >source/etc/sudoers.d/user
  git clone -q --no-hardlinks "$checkout" source/home/user/heaprig
  enter source chown -R user: /home/user
  enter source runuser --login user -c 'heaprig/dev run'
  reported source/home/user/heaprig
}

check_package() {
  say "the .deb, with only what it depends on"
  apt_install source dpkg-dev file
  enter source cmake --build /root/heaprig/build --target package
  cp -a base package
  cp source/root/heaprig/build/heaprig_*.deb package/tmp/heaprig.deb
  enter package apt-get update -qq
  apt_install package /tmp/heaprig.deb
  enter package sh -c 'cd /root && heaprig run quick'
  reported package/root
}

((EUID == 0 && $# >= 2)) || usage
case $1 in
  enter) enter "${@:2}" ;;
  check)
    checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
    mkdir -p "$2"
    cd "$2"
    if [[ -e source || -e package ]]; then
      echo "$2 holds the roots of an earlier check; remove source and package there" >&2
      exit 2
    fi
    bootstrap
    check_source
    check_package
    ;;
  *) usage ;;
esac
