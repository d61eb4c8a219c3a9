# shellcheck shell=sh disable=SC2154
# What the other scripts need to know about the containers of $engine.

[ "$(id -u)" = 0 ] || { echo "manager: $engine needs root on the host: set sudo: true" >&2; exit 1; }

describe() { # NAME...
  [ $# = 0 ] || "$engine" inspect --type container -f \
    '{{.Name}} {{.State.Pid}} {{.State.Status}} {{.State.ExitCode}} {{.State.OOMKilled}} {{.RestartCount}} {{json .State.StartedAt}}' -- "$@"
}

matching() { # PATTERN...
  existing=$("$engine" ps -a --format '{{.Names}}') || return
  for found in $existing; do
    for pattern; do
      # shellcheck disable=SC2254 # it is a pattern
      case $found in $pattern) echo "$found" && break ;; esac
    done
  done
}

# Prints the pid of the service itself, which may be the child of a small init such as Kolla's.
behind_init() { # PID
  pid=$1
  while read -r program <"/proc/$pid/comm"; do
    case $program in dumb-init | tini* | docker-init | podman-init | catatonit) ;; *) break ;; esac
    child=
    read -r child _ <"/proc/$pid/task/$pid/children"
    [ -n "$child" ] || break
    pid=$child
  done 2>/dev/null
  echo "$pid"
}

# A line holds the name, the first process, the main process, and the rest of what describe prints.
report() { # NAME-OR-PATTERN...
  case $* in *[*?[]*) false ;; *) described=$(describe "$@" 2>/dev/null) ;; esac || {
    # shellcheck disable=SC2086 # names hold no spaces
    names=$(matching "$@") && described=$(describe $names) || return
  }
  for pattern; do
    printf '%s\n' "$described" | {
      missing=$pattern
      while read -r name first rest; do
        # shellcheck disable=SC2254
        case ${name#/} in '') ;; $pattern) missing= && echo "${name#/} $first $(behind_init "$first") $rest" ;; esac
      done
      [ -z "$missing" ] || echo "$missing 0 0 missing"
    }
  done
}

main_pid() { cut -d' ' -f3; }

# Prints a process of each container, to see the sockets of those that have a network of their own.
network_pids() { cut -d' ' -f2; }

# Kolla runs each container from a unit, which would stop one that was restarted behind its back.
has_unit() { [ -d /run/systemd/system ] && systemctl -q is-enabled "kolla-$1-container.service" 2>/dev/null; }

# The engine ends a container's processes in time. A unit has a stop timeout of its own, which we do not sit out.
is_the_service() { has_unit "$service"; }

started_at() { report "$1" | cut -d' ' -f8-; }

# Succeeds if a start was made, however it ended, or if no container is left to hold old code.
relaunch() { # NAME
  last_start=$(started_at "$1")
  case $state in *' missing') return ;; esac
  if has_unit "$1"; then
    restart_unit "kolla-$1-container" || return
    # The unit is active before the engine has started anything.
    clock
    limit=$((now + 6000))
    while [ "$(started_at "$1")" = "$last_start" ] && clock && [ "$now" -lt "$limit" ]; do sleep 0.1; done
    said="its unit did not start it within a minute"
  else
    # Podman's own restart would keep the root mounted, with whatever it has cached of a file that was restored while it was down.
    clock
    said=$("$engine" stop -t $((kill_at > now ? (kill_at - now) / 100 : 0)) -- "$1" 2>&1 && "$engine" start -- "$1" 2>&1) && return
  fi
  case $(started_at "$1") in
    "$last_start" | '') printf '%s was not restarted: %s\n' "$1" "$said" >&2; return 1 ;;
  esac
}
