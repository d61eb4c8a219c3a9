# shellcheck shell=sh
# For managers whose report has a line for each service that starts with its name and the pid of its first process.

# Turns a report into one line per process, NAME:PID. A service is its main process, that one's descendants,
# and the group or session that it leads, which outlives it.
members() {
  { cat; echo; cat /proc/[0-9]*/stat 2>/dev/null; } | awk '
    !NF { listed = 1; next }
    !listed { if ($2 > 1) service[$2] = $1; next }
    { pid = $1; sub(/.*\) /, ""); parent[pid] = $2; group[pid] = $3; session[pid] = $4 }
    END {
      for (pid in parent) {
        for (p = pid; p in parent && !(p in service); p = parent[p]) continue
        if (!(p in service)) p = group[pid] in service ? group[pid] : session[pid]
        if (p in service) print service[p] ":" pid
      }
    }'
}
