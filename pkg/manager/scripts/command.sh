# shellcheck shell=sh disable=SC2154
# What the other scripts need to know about services run by the user's commands, pid_command and restart_command.

report() { # NAME...
  for name; do
    pid=$(pid_command "$name" 2>/dev/null </dev/null)
    pid=${pid#"${pid%%[![:space:]]*}"}
    pid=${pid%%[!0-9]*}
    stat=
    { read -r stat <"/proc/${pid:-0}/stat"; } 2>/dev/null
    printf '%s %s %s\n' "$name" "${pid:-0}" "$stat"
  done
}

main_pid() { cut -d' ' -f2; }

network_pids() { :; }

# A pid file outlives its process, and after a reboot may name a stranger. So the main process, or one of
# its orphans, must run what the service ran while it was healthy.
is_the_service() { # EXECUTABLE PROGRAM
  [ -n "$1" ] || return
  for candidate in ${main:-$old}; do
    runs=$(readlink "/proc/${candidate%:*}/exe")
    [ "${runs% (deleted)}" = "$1" ] && grep -qsaF -- "$2" "/proc/${candidate%:*}/cmdline" && return
  done
  return 1
}

# Succeeds if a start was made, however it ended. The command gets no pipe of ours, which a daemon would hold open.
relaunch() { # NAME
  restart_command "$1" </dev/null >/dev/null 2>&1
  status=$?
  # A command may return before the old process has gone.
  while [ "$status" = 0 ] && unchanged "$1" && in_grace; do pause; done
  if unchanged "$1"; then
    echo "$1 was not restarted: services.commands.restart exited with $status, and process ${main%:*} still runs" >&2
    return 1
  elif [ "$status" = 126 ] || [ "$status" = 127 ]; then
    echo "$1 was not restarted: services.commands.restart cannot be run (exit $status)" >&2
    return 1
  fi
}

unchanged() { alive "$main" && [ "$(report "$1" | main_pid)" = "${main%:*}" ]; }
