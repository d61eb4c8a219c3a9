# shellcheck shell=sh disable=SC2034
# Restarts services so that no process keeps their old code. A process is written PID:START, which is never reused.

identify() { # PID; sets process, and fails for one that has ended
  process=
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return
  # shellcheck disable=SC2086 # split into fields
  set -- "$1" ${stat##*) }
  [ "$2" != Z ] && process=$1:${21}
}

alive() { identify "${1%:*}" && [ "$process" = "$1" ]; }

# Times are in hundredths of a second.
clock() { read -r now _ </proc/uptime; now=${now%.*}${now#*.}; }

in_grace() { clock; [ "$now" -le "$grace_ends" ]; }

# Short at first, for services that stop at once.
pause() {
  pauses=$((pauses + 1))
  if [ "$pauses" -lt 20 ]; then sleep 0.01; else sleep 0.05; fi
}

# Kills the old processes that run the service's code. What it only launched, such as a VM or dnsmasq, stays.
reap() {
  for survivor in $old; do
    alive "$survivor" || continue
    runs=$(readlink "/proc/${survivor%:*}/exe")
    case ${runs% (deleted)} in
      '') ;;
      "$executable" | */python* | */uwsgi*) kill -KILL "${survivor%:*}" 2>/dev/null ;;
    esac
  done
}

restart() { # NAME EXECUTABLE GRACE TIME-UNTIL-KILLED PROGRAM
  service=$1
  state=$(report "$1") || return
  identify "$(printf '%s\n' "$state" | main_pid)"
  main=$process old='' pauses=0
  executable=${2:-$(readlink "/proc/${main%:*}/exe")}
  for member in $(printf '%s\n' "$state" | members); do
    identify "${member##*:}" && old="$old $process"
  done
  is_the_service "$2" "$5" || old=
  clock
  grace_ends=$((now + $3)) kill_at=$((now + $4))
  alive "$main" || reap

  relaunch "$1" &
  job=$!
  # Workers go as soon as their master has, or they would hold the port that the new one needs.
  while alive "$main"; do
    if ! identify "$job"; then wait "$job" || return; job=; break; fi
    clock
    [ "$now" -gt "$kill_at" ] && break
    pause
  done
  reap
  [ -z "$job" ] || wait "$job"
}

# Waits for the restarts whose ids are in $started.
finish_wave() {
  for job in $started; do wait "$job" || failed=1; done
  started=
}

started='' failed=0
