# shellcheck shell=sh disable=SC2034,SC2153,SC2154 # the parts of this program share variables
# What can be asked of the journal:  host.sh DIRECTORY ACTION [ARGUMENT...]

do_dir() { fact "dir $dir"; }

do_resolve() {
	require_trusted
	do_dir
}

do_places() {
	if [ -n "$standard" ]; then standard_dirs; elif [ -f "$dir/format" ]; then fact "$dir"; fi |
		while IFS= read -r place; do fact "dir $place"; done
}

require_tools() {
	for tool in flock setsid timeout sha256sum realpath mkfifo; do
		command -v $tool >/dev/null || die "cimut needs $tool on the host (from coreutils or util-linux)"
	done
}

# Also makes every file that restoring will write to, while there is room.
write_terms() {
	[ -s "$dir/format" ] || fact "$FORMAT" >"$dir/format" || return
	[ -p "$private/wake" ] || mkfifo -- "$private/wake" || return
	touch -a -- "$private/restart.log" "$private/history" &&
		fact "$program" >"$private/program.new" &&
		printf %s "$input" >"$private/restart.new" &&
		fact "$PATH" >"$private/path.new" &&
		fact "$4" >"$private/holder.new" &&
		fact "$1 $2 $3" >"$private/hold.new" &&
		renew_lease "$2" &&
		sync -- "$private"/*.new "$dir/format" "$dir/lease"
}

# acquire TOKEN SECONDS OWNER HOLDER, with the restart script in $input.
do_acquire() {
	require_tools
	require_trusted
	require_format
	mkdir -p -- "$dir" || exit 1
	require_trusted # again: someone else may have made it first
	chmod go+x -- "$dir" && (umask 077 && mkdir -p -- "$private/open" "$private/backup" "$private/upload" "$private/ended") ||
		exit 1
	lock
	if read_hold && [ "$hold_owner" != "$3" ] && is_live "$dir"; then
		describe_holder "$dir"
		exit "$HELD"
	fi
	describe_rival && exit "$HELD"
	trap 'rm -f -- "$private"/*.new' EXIT
	write_terms "$@" || die "cannot write the journal in $dir"
	if [ -n "$hold_token" ]; then
		if [ "$hold_owner" = "$3" ]; then end_hold fenced; else end_hold lapsed; fi
	fi
	[ -e "$dir/owed" ] || rm -f -- "$private"/restart.*.sh
	mv -f -- "$private/program.new" "$dir/host.sh" && mv -f -- "$private/restart.new" "$private/restart.$3.sh" &&
		mv -f -- "$private/path.new" "$private/path" && mv -f -- "$private/holder.new" "$dir/holder" &&
		mv -f -- "$private/hold.new" "$private/hold" && sync -- "$private" "$dir" "$dir/.." || exit 1
	# Two users who arrive together share no lock; each looks again once its own claim shows.
	if [ -z "$hold_token" ] && describe_rival; then
		rm -f -- "$private/hold" "$dir/holder"
		exit "$HELD"
	fi
	if ! install_boot_service; then
		[ -e "$dir/owed" ] || finish released
		die "cannot install the deadline for the next boot"
	fi
	wake_watchdog
	ensure_watchdog
	rm -f -- "$private"/upload/*
	# shellcheck disable=SC2012 # the names are ours
	(cd "$private/ended" && ls -t | tail -n +65 | while read -r old; do rm -f -- "$old"; done)
	do_dir
	[ ! -e "$dir/owed" ] || fact owed
}

do_renew() {
	lock_hold "$1"
	renew_lease "$hold_seconds" && ensure_watchdog
}

# apply TOKEN (UPLOAD BASE SUM PATH)..., with a line for the history of each on standard input.
do_apply() {
	lock_hold "$1"
	ensure_watchdog
	token=$1 staged='' swapped='' seen=$NEWLINE owed_before='' now=$(date +%s)
	reason=restored closed=0 overwritten=0 failed=0
	[ ! -e "$dir/owed" ] || owed_before=yes
	shift
	apply_changes "$@"
	result=$?
	[ $result = 0 ] && return
	unstage
	rm -f -- "$private/upload/$token"-*
	[ -n "$owed_before$swapped" ] || any_open || rm -f -- "$dir/owed"
	return $result
}

apply_changes() {
	: >>"$dir/owed" || return
	while [ $# -gt 0 ]; do
		stage "$1" "$2" "$3" "$4" || return
		shift 4
	done
	swap_staged || return
	bound_history
	for item in $staged; do
		read -r note && remember "applied ${item%%:*} $now $note"
	done
	return 0
}

check_intact() {
	if is_replaced; then
		complain "the container of $address was removed or made anew"
		exit "$OVERWRITTEN"
	fi
	hash_entry "$1" || exit 1
	is_mutant && return
	! is_away || die "$address is missing"
	complain "$address"
	[ "$sum" != "$original" ] || exit "$GONE"
	exit "$OVERWRITTEN"
}

list_mutant() { if [ -f "$path" ] && [ ! -L "$path" ] && [ -z "$layer" ]; then fact "${mutants##* }  $path"; else fact unsure; fi; }

# One process hashes all files. Only if that finds something amiss is each looked at, to say what.
do_intact() {
	lock_hold "$1"
	each_entry list_mutant | sha256sum --check --strict --status 2>/dev/null || each_entry check_intact
}

# run TOKEN SCRIPT ARGUMENT... Its exit codes must not pass for ours.
do_run() {
	lock_hold "$1"
	script=$2
	shift 2
	sh -c "$script" sh "$@" 9>&- || exit 1
}

do_undo() {
	lock_hold "$1"
	undo_all restored
}

# A mutation that is still open will need a restart of its own, so it keeps the debt.
do_settle() {
	lock_hold "$1"
	any_open && return
	set -- "$dir/owed"
	for script in "$private"/restart.*.sh; do
		[ "$script" = "$private/restart.$hold_owner.sh" ] || set -- "$@" "$script"
	done
	rm -f -- "$@"
}

finish_and_leave() {
	finish "$1"
	set -- $?
	await_watchdog
	return "$1"
}

do_release() {
	[ -d "$private" ] || return 0
	lock
	[ ! -e "$private/ended/$1.fenced" ] || exit "$FENCED"
	if read_hold && [ "$hold_token" != "$1" ]; then return 0; fi
	finish_and_leave restored
}

# as_owner ACTION ARGUMENT...: root runs nothing from a user's directory as root.
as_owner() {
	user=$(stat -Lc %U -- "$dir") || exit 1
	if [ "$user" != "$(id -un)" ] && [ "$(stat -Lc %u -- "$dir")" != "$(id -u)" ]; then
		if ! is_root; then
			[ "$1" = log ] || [ -e "$dir/holder" ] || [ -e "$dir/owed" ] || exit 0
			fact denied
			die "$dir belongs to $user: add --sudo, or log in as $user"
		fi
		# shellcheck disable=SC2016 # expanded by the inner shell
		fact "${program:?run this as $user}" | PATH=$PATH:/usr/sbin:/sbin runuser -u "$user" -- sh -c 'eval "$(cat)"' sh "$dir" "$@"
		exit
	fi
	require_trusted
	require_format
}

do_restore() {
	as_owner restore "$@"
	keep_changed=${1:-}
	lock
	if read_hold && is_live "$dir"; then describe_holder "$dir"; fi
	finish_and_leave revoked
}

describe_entry() { [ -z "$mutants" ] || fact "open $1 $address"; }

do_log() {
	as_owner log
	each_entry describe_entry
	cat -- "$private/history.old" "$private/history" 2>/dev/null || :
}

# Prints the nearest directory that exists, from the state directory up.
existing_dir() {
	step=$dir
	while [ -n "$step" ] && [ ! -e "$step" ]; do step=${step%/*}; done
	fact "$step/"
}

is_volatile() { case $(stat -fc %T -- "$1") in tmpfs | ramfs) ;; *) return 1 ;; esac; }

check_path() {
	if split_address "$1" && ! cause=$(resolve "$1" 2>&1); then
		fact "problem $cause"
	elif ! resolve "$1" 2>/dev/null || [ ! -f "$real" ]; then
		fact "problem $1: no such file"
	elif [ ! -r "$real" ] || [ ! -w "${real%/*}/" ]; then
		fact "problem $1: $(id -un) may not replace files in ${real%/*}/: log in as its owner, or use sudo"
	elif ! is_root && [ "$(stat -c %u -- "$real")" != "$uid" ]; then
		fact "problem $1: it belongs to $(stat -c %U -- "$real"): log in as that user, or use sudo"
	elif [ -n "$volatile" ] && ! is_volatile "$real"; then
		fact "problem the state directory $dir is in memory, so a reboot would lose the journal and keep $1 mutated: choose one on a disk"
		volatile=
	fi
}

# check, with one path to a line in $input.
do_check() {
	do_dir
	cause=$({ require_tools; require_trusted; require_format; } 2>&1) || fact "problem $cause"
	base=$(existing_dir) volatile=
	[ -w "$base" ] || fact "problem $(id -un) may not write the state directory $dir"
	! is_volatile "$base" || volatile=yes
	if is_live "$dir"; then describe_holder "$dir"; else describe_rival; fi
	each_entry describe_entry
	[ ! -e "$dir/owed" ] || fact owed
	fact "boot $(boot_service)"
	fact "$input" | while IFS= read -r file; do [ -z "$file" ] || check_path "$file"; done
}

[ $# -ge 2 ] || die "usage: sh host.sh DIRECTORY restore"
# A lost connection must not stop a step half-way. Unlike ignored signals, these handlers are not inherited.
trap : HUP INT PIPE TERM
caller_umask=$(umask)
umask 022
cd / || exit
keep_changed=
locate "$1"
action=$2
shift 2
"do_$action" "$@"
