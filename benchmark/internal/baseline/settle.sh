#!/bin/sh
# Ends once the booted cloud has stopped using the CPU and is ready or plainly broken, or after a minute.
systemctl is-system-running --wait >/dev/null
ticks() { pgrep -u stack | while read -r pid; do cat "/proc/$pid/stat"; done 2>/dev/null | awk '{sum += $14 + $15} END {print sum + 0}'; }
broken() {
  systemctl list-units --all --plain --no-legend 'devstack@*' | awk '$3 != "active" {found = 1} END {exit !found}' ||
    [ "$(curl -s -m 5 -o /dev/null -w '%{http_code}' http://127.0.0.1:8774/)" -ge 500 ]
}
end=$(($(date +%s) + 60))
while [ "$(date +%s)" -lt "$end" ]; do
  before=$(ticks)
  sleep 0.5
  used=$(($(ticks) - before))
  if [ "${used#-}" -le 15 ] && { broken || sudo lab-ready; }; then break; fi
done
