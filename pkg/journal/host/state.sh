# shellcheck shell=sh disable=SC2034,SC2154 # the parts of this program share variables
# cimut's journal on this host. To undo everything:  sh THIS-FILE DIRECTORY restore
#
# Facts go to standard output as "key value" lines, and causes to standard error.

set -u
FORMAT=1
HELD=10 OVERWRITTEN=11 LAPSED=12 REVOKED=13 FENCED=14 GONE=15
ROOT_DIR=/var/lib/cimut
USER_DIR=.local/state/cimut
# After a boot, a holder has this many seconds to come back, at most its own deadline.
BOOT_GRACE=180
HISTORY_BYTES=2097152
NEWLINE='
'

complain() { printf '%s\n' "$*" >&2; }
die() { complain "$@"; exit 1; }
fact() { printf '%s\n' "$*"; }
is_root() { [ "${uid:=$(id -u)}" = 0 ]; }
is_number() { case $1 in '' | *[!0-9]*) return 1 ;; esac; }

# locate DIR: an empty DIR means the standard place.
locate() {
	dir=$1 standard=
	if [ -z "$dir" ]; then
		standard=yes
		if is_root; then dir=$ROOT_DIR; else dir=${HOME:?}/$USER_DIR; fi
	fi
	case $dir in /*) ;; *) die "the state directory $dir is not an absolute path" ;; esac
	private=$dir/private
}

# Prints every standard state directory that exists and can be seen from here.
standard_dirs() {
	{
		fact "$ROOT_DIR"
		fact "${HOME:-}/$USER_DIR"
		{ cat /etc/passwd; [ -z "${SUDO_USER:-}" ] || getent passwd "$SUDO_USER"; } |
			while IFS=: read -r _ _ _ _ _ home _; do fact "$home/$USER_DIR"; done
	} | sort -u | while IFS= read -r place; do
		[ ! -f "$place/format" ] || fact "$place"
	done
}

# The directory holds a program that we run, so nobody else may be able to replace it.
# From here on, dir is the resolved path: a link that led there may lead elsewhere a moment later.
require_trusted() {
	dir=$(realpath -m -- "$dir") || exit 1
	private=$dir/private step=$dir
	[ ! -e "$dir" ] || [ "$(stat -c %u -- "$step")" = "${uid:=$(id -u)}" ] ||
		die "the state directory $dir belongs to another user: log in as that user, or choose another"
	if [ -e "$dir" ] && [ $((0$(stat -c %a -- "$step") & 02)) != 0 ]; then
		die "anyone may write to the state directory $dir: choose another"
	fi
	is_root || return 0
	while [ -n "$step" ]; do
		if [ -e "$step" ]; then
			# shellcheck disable=SC2046 # three numbers
			set -- $(stat -c '%u %g 0%a' -- "$step")
			others=$(($2 == 0 ? 02 : 022))
			if [ "$1" != 0 ] || [ $((($3 & others) && !($3 & 01000))) = 1 ]; then
				die "root cannot trust the state directory $dir: a user other than root can change $step"
			fi
		fi
		step=${step%/*}
	done
}

require_format() {
	[ -s "$dir/format" ] || return 0
	read -r found <"$dir/format"
	[ "$found" = $FORMAT ] || die "$dir has format $found and this cimut knows format $FORMAT: use the cimut that wrote it"
}

lock() {
	exec 9>>"$private/lock"
	flock -w 700 9 || die "$private/lock stayed locked"
}
unlock() { exec 9>&-; }

# Sets hold_token, hold_seconds and hold_owner; fails if nobody holds the host.
read_hold() {
	hold_token='' hold_owner=''
	[ -f "$private/hold" ] && read -r hold_token hold_seconds hold_owner <"$private/hold"
}

# end_hold REASON: a rename, so it works on a full disk.
end_hold() { mv -f -- "$private/hold" "$private/ended/$hold_token.$1"; }

# lock_hold TOKEN takes the lock, and exits unless that hold still stands.
lock_hold() {
	[ -d "$private" ] || exit $REVOKED
	lock
	read_hold && [ "$hold_token" = "$1" ] && return
	[ ! -e "$private/ended/$1.lapsed" ] || exit $LAPSED
	[ ! -e "$private/ended/$1.fenced" ] || exit $FENCED
	exit $REVOKED
}

read_clock() {
	IFS=. read -r uptime _ </proc/uptime
	read -r boot </proc/sys/kernel/random/boot_id
}

# write_lease SECONDS GRACE: overwrites in place, so it works on a full disk. Within one boot
# the uptime counts, which no clock change moves. GRACE is what the next boot grants.
write_lease() {
	read_clock
	printf '%s %12d %12d %12d %12d\n' "$boot" $((uptime + $1 + 1)) $(($(date +%s) + $1 + 1)) "$1" "$2" 1<>"$dir/lease"
}

renew_lease() { write_lease "$1" $(($1 < BOOT_GRACE ? $1 : BOOT_GRACE)); }

# is_live DIR sets left, in seconds. DIR may be another user's, so its lease is only data.
is_live() {
	left=0
	[ -f "$1/holder" ] && [ -f "$1/lease" ] && [ -r "$1/lease" ] || return 1
	read -r lease_boot by_uptime by_date longest grace <"$1/lease" || return 1
	is_number "$by_uptime" && is_number "$by_date" && is_number "$longest" && is_number "$grace" || return 1
	read_clock
	if [ "$lease_boot" = "$boot" ]; then
		left=$((by_uptime - uptime))
	else
		left=$((by_date - $(date +%s)))
		left=$((left > longest ? longest : left))
		[ "$1" != "$dir" ] || left=$((left < grace ? grace : left))
	fi
	[ "$left" -gt 0 ]
}

# describe_holder DIR follows is_live.
describe_holder() {
	IFS= read -r name <"$1/holder"
	fact "holder $name"
	fact "left $left"
}

# Describes another user's live hold, and fails if there is none.
describe_rival() {
	[ -n "$standard" ] || return 1
	standard_dirs | {
		while IFS= read -r place; do
			# shellcheck disable=SC3013 # every Linux sh has -ef
			if ! [ "$place" -ef "$dir" ] && is_live "$place"; then
				describe_holder "$place"
				exit 0
			fi
		done
		exit 1
	}
}

# A record starts its own line, so one cut short by a full disk spoils no other.
remember() { printf '\n%s' "$*" 2>/dev/null >>"$private/history" || :; }

bound_history() {
	[ "$(stat -c %s -- "$private/history" 2>/dev/null || echo 0)" -lt $HISTORY_BYTES ] ||
		mv -f -- "$private/history" "$private/history.old"
}
