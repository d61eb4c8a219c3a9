# shellcheck shell=sh
# What the other scripts need to know about systemd.

report() { # NAME...
  for name; do shift; set -- "$@" "${name%.service}.service"; done
  systemctl show -p Id,Names,LoadState,ActiveState,SubState,Result,Job,MainPID,ExecMainStatus,NRestarts,InvocationID,ControlGroup -- "$@"
}

# Turns a report into one line per process, GROUP:PID.
members() {
  for root in /sys/fs/cgroup/unified /sys/fs/cgroup/systemd /sys/fs/cgroup; do
    [ -e "$root/cgroup.procs" ] && break
  done
  groups=$(sed -n "s|^ControlGroup=/\(..*\)|$root/\1|p")
  # shellcheck disable=SC2086 # unit names hold no spaces
  [ -z "$groups" ] || find $groups -name cgroup.procs -exec grep -H '' {} + 2>/dev/null
}

main_pid() { sed -n 's/^MainPID=//p'; }

# A unit's control group holds nothing else.
is_the_service() { :; }

network_pids() { :; }

relaunch() { restart_unit "$1"; }
