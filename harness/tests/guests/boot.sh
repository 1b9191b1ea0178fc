#!/usr/bin/env bash
# usage: boot.sh BUILD_FOLDER SCENARIO
#
# Boots Debian's cloud kernel under QEMU, with no network device and no disk, and runs a scenario
# in it against the built heaprig. Debian's packages are unpacked into BUILD_FOLDER/guest and never
# installed. A scenario is a bash file that defines `scenario`, and may set the variables below.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
scenario_file=$(realpath "$2")
cache=$build/guest
work=$cache/$(basename "$scenario_file" .sh)
running_test=$(basename "$work")
# shellcheck source=runtime/tests/support/skip.sh
source "$here/../../../runtime/tests/support/skip.sh"

machine=(-smp 2 -m 1G) # QEMU's options
packages=()            # to unpack in the guest, with all that they depend on
# shellcheck source=/dev/null
source "$scenario_file"

# unpack FOLDER PACKAGE...
unpack() {
  local archive
  [[ ! -d $1 ]] || return 0
  rm -rf "$1.part"
  mkdir -p "$1.part"/{archives,usr/{bin,sbin,lib,lib64}}
  ln -s usr/{bin,sbin,lib,lib64} "$1.part"
  (cd "$1.part/archives" && apt-get download -qq -o APT::Sandbox::User=root "${@:2}") || {
    echo "cannot download the guest's packages; run apt-get update" >&2
    exit 1
  }
  for archive in "$1.part"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" | tar -x -C "$1.part" --keep-directory-symlink \
      --no-same-owner --exclude=./usr/share/{doc,man,locale,info} --exclude=./lib/modules \
      --exclude=gconv
  done
  rm -r "$1.part/archives"
  mv "$1.part" "$1"
}

# Lists what apt would install for these packages on an empty system.
with_dependencies() {
  apt-get install --simulate --no-install-recommends -o Dir::State::status=/dev/null "$@" |
    awk '$1 == "Inst" { print $2 }'
}

# Copies the libraries that these programs need and the guest lacks.
add_libraries() {
  local file
  { ldd "$@" 2>/dev/null || true; } | sed -n 's|^\t[^/]*\(/.*\) (0x.*|\1|p' | sort -u |
    while read -r file; do
      [[ -e $work/root$file || -L $work/root$file ]] || install -D "$file" "$work/root$file"
    done
}

assemble_root() {
  local base programs
  base=$cache/packages-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
  if [[ ! -d $base ]]; then
    mapfile -t packages < <(with_dependencies bash busybox-static "${packages[@]}")
    unpack "$base" "${packages[@]}"
  fi
  rm -rf "$work"
  mkdir -p "$work"
  cp -al "$base" "$work/root"
  mkdir -p "$work/root"/{dev,proc,sys,run,tmp,guest,build}
  cp -rL "$build"/{bin,libexec,share} "$work/root/build"
  cp "$build/harness/harness_cgroup_test" "$(command -v gnuplot)" "$work/root/build/bin"
  chmod -R a+rX "$work/root/build"
  mapfile -t programs < <(find "$work/root/build"/{bin,libexec} -type f -perm -u+x)
  strip "${programs[@]}"
  add_libraries "${programs[@]}"
  cp "$here/checks.sh" "$here"/../../shards/*.sbatch "$work/root/guest"
  cp "$scenario_file" "$work/root/guest/scenario.sh"
  install "$here/init.sh" "$work/root/init"
  (cd "$work/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"
}

kernel=$(apt-cache depends linux-image-cloud-amd64 2>/dev/null |
  awk '$1 == "Depends:" { print $2 }') || true
if [[ $(uname -m) != x86_64 ]] || ! grep -qx ID=debian /etc/os-release; then
  skip "the guests are made from Debian's packages for x86-64"
fi
command -v qemu-system-x86_64 >/dev/null || skip "QEMU is missing (Debian: qemu-system-x86)"
unpack "$cache/kernel" "${kernel:-linux-image-cloud-amd64}"
assemble_root

# One emulation thread keeps a guest with many CPUs usable on a small machine.
timeout --foreground 900 qemu-system-x86_64 -accel tcg,thread=single -cpu Nehalem "${machine[@]}" \
  -nodefaults -nic none -display none -no-reboot -serial stdio \
  -kernel "$cache"/kernel/boot/vmlinuz-* -initrd "$work/initramfs" \
  -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off cryptomgr.notests psi=1' </dev/null |
  tee "$work.log"
rm -r "$work"
grep -q '^scenario passed' "$work.log"
