# shellcheck shell=sh disable=SC2086
# Prints the services named by the arguments and their processes, in the sections that parseSnapshot reads.

state=$(report "$@") || exit
processes=$(printf '%s\n' "$state" | members)
printf '== report\n%s\n== members\n%s\n' "$state" "$processes"
stats='' threads='' descriptors=''
for member in $processes; do
  directory=/proc/${member##*:}
  stats="$stats $directory/stat" threads="$threads $directory/task/*/stat" descriptors="$descriptors $directory/fd/"
done
# Processes end while they are being read.
exec 2>/dev/null
echo '== processes'
cat /dev/null $stats
echo '== threads'
grep -H '' /dev/null $threads
echo '== descriptors'
ls -ln /dev/null $descriptors
# Listeners, and connections to the AMQP ports 5671 and 5672.
sockets() { cat "$@" | awk '$4 == "0A" || ($4 == "01" && $3 ~ /:162[78]$/) { print $2, $4, $10 }'; }
echo '== sockets'
sockets /proc/net/tcp /proc/net/tcp6
echo '== inner sockets'
for pid in $(printf '%s\n' "$state" | network_pids); do
  # shellcheck disable=SC3013 # every Linux sh has -ef
  [ "/proc/$pid/ns/net" -ef /proc/self/ns/net ] || sockets "/proc/$pid/net/tcp" "/proc/$pid/net/tcp6"
done
echo '== host'
read -r hostname </proc/sys/kernel/hostname
echo "$(date +%s) $hostname"
