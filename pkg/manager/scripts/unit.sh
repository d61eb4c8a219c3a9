# shellcheck shell=sh
# Restarting a systemd unit.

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
restart_unit() { # NAME
  control reset-failed "$1" 2>/dev/null
  before=$(systemctl show -p InvocationID -- "$1.service")
  said=$(control restart "$1" 2>&1) && return
  case $(systemctl show -p InvocationID -- "$1.service") in
    "$before" | InvocationID= | '') printf '%s was not restarted: %s\n' "$1" "$said" >&2; return 1 ;;
  esac
}
