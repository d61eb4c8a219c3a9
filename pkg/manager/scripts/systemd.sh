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

# Prints the spelling of a unit under which sudo allows a verb without a password.
granted() { # VERB NAME
  for unit in "$2.service" "$2"; do
    if passwordless systemctl "$1" "$unit"; then printf '%s\n' "$unit"; return; fi
  done
  return 1
}

control() { # VERB NAME
  if [ "$(id -u)" = 0 ]; then
    systemctl "$1" "$2.service"
  else
    sudo -n systemctl "$1" "$(granted "$1" "$2" || printf '%s' "$2.service")"
  fi
}

# Succeeds if a start was made, however it ended.
relaunch() { # NAME
  control reset-failed "$1" 2>/dev/null
  before=$(systemctl show -p InvocationID -- "$1.service")
  said=$(control restart "$1" 2>&1) && return
  case $(systemctl show -p InvocationID -- "$1.service") in
    "$before" | InvocationID= | '') printf '%s was not restarted: %s\n' "$1" "$said" >&2; return 1 ;;
  esac
}
