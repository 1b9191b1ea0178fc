# shellcheck shell=bash disable=SC2154,SC2034
# Debian's systemd and D-Bus as they come, and an ordinary user in a login session.
packages=(systemd dbus dbus-user-session libpam-systemd libpam-modules util-linux)

hand_over() {
  echo 'messagebus:x:101:101::/:/bin/false' >>/etc/passwd
  echo 'messagebus:x:101:' >>/etc/group
  echo 0123456789abcdef0123456789abcdef >/etc/machine-id
  local service
  for service in systemd-user runuser-l; do
    printf '%s\n' 'auth required pam_permit.so' 'account required pam_permit.so' \
      'session required pam_systemd.so' >"/etc/pam.d/$service"
  done
  rm /etc/pam.d/other
  mkdir -p /etc/systemd/user/sockets.target.wants
  ln -sf /usr/lib/systemd/user/dbus.socket /etc/systemd/user/sockets.target.wants
  printf '%s\n' '[Unit]' 'Wants=dbus.service systemd-logind.service' \
    'After=dbus.service systemd-logind.service' '[Service]' 'ExecStart=/init scenario' \
    'StandardOutput=tty' 'StandardError=tty' >/etc/systemd/system/scenario.service
  exec /lib/systemd/systemd --unit=scenario.service --show-status=no
}

# Runs a command from a shell in a new login session, which is a group that the user can't write.
as_user() {
  runuser -l tester -c "cd $PWD; PATH=$PATH; $(printf '%q ' "$@"); exit"
}

scenario() {
  step 'an ordinary user gets limits with no manual step'
  [[ $(as_user cat /proc/self/cgroup) == */session-*.scope ]] || fail 'not in a login session'
  loginctl enable-linger tester
  limits_hold user as_user

  step 'the samples are in a scope of the user manager'
  script_experiment where 'cpu_limit: [500m]' 'cat /proc/self/cgroup >/tmp/where.seen'
  measure where as_user
  [[ $(<where.seen) == */user@1000.service/*/heaprig-*.scope/heaprig-*/* ]] || fail "$(<where.seen)"

  step "the next run clears a killed run's scope"
  start_sleeper killed as_user
  kill_sleeper killed
  measure where as_user
  is_gone "$(<killed.sample)"
  expect "$(leftovers)" ''

  step 'a limited unit is not escaped from, and is used as it is once delegated'
  refuses 'would escape its limits' \
    measure where as_user systemd-run -q --user --scope -p MemoryMax=500M
  measure where as_user systemd-run -q --user --scope -p MemoryMax=500M -p Delegate=yes
  [[ $(<where.seen) == */run-*.scope/heaprig-*/* ]] || fail "$(<where.seen)"

  step 'doctor sees the user throttled'
  as_user heaprig doctor >doctor.log
  grep -Eq '^cpu_limit +ok' doctor.log || fail "$(<doctor.log)"

  step 'root gets a scope too, and leaves the unit that it was started in alone'
  rm -r where where.seen
  measure where
  [[ $(<where.seen) == */system.slice/heaprig-*.scope/* ]] || fail "$(<where.seen)"
  expect "$(<"$cgroups/system.slice/scenario.service/cgroup.subtree_control")" ''
}
