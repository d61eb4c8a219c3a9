# shellcheck shell=sh disable=SC2034,SC2154 # the parts of this program share variables
# The deadline. The watchdog lives while $dir/holder exists, and keeps private/watching locked.

UNIT=cimut-deadline.service
UNIT_FILE=/etc/systemd/system/$UNIT
CRON_MARK='# cimut-deadline'
RESTART_SECONDS=600

# Prints what can start the watchdog after a reboot, if anything.
boot_service() {
	[ -n "$standard" ] || return 0
	if is_root && [ -d /run/systemd/system ] && [ -w "${UNIT_FILE%/*}" ]; then
		fact systemd
	elif command -v crontab >/dev/null && grep -qsxE 'crond?' /proc/[0-9]*/comm; then
		case $dir in *[\'%]*) return 0 ;; esac
		if crontab -l >/dev/null 2>&1 || has_no_crontab; then fact cron; fi
	fi
}

has_no_crontab() {
	case $(crontab -l 2>&1 >/dev/null) in *'no crontab'* | *'No such file'*) ;; *) return 1 ;; esac
}

# write_crontab LINE... puts these in place of our lines. A crontab that cannot be read is left alone.
write_crontab() {
	present=$(crontab -l 2>/dev/null) || has_no_crontab || return
	lines=$(fact "$present" | grep -avF "$CRON_MARK")
	set -- ${lines:+"$lines"} "$@"
	if [ $# != 0 ]; then printf '%s\n' "$@" | crontab -; else has_no_crontab || crontab -r; fi
}

install_boot_service() {
	case $(boot_service) in
	systemd)
		: >"$private/systemd"
		# KillMode spares the services that a restart script starts itself.
		printf '%s\n' '[Unit]' 'Description=Restores the files that cimut mutated, at its deadline' \
			"RequiresMountsFor=$dir" 'StartLimitIntervalSec=0' \
			'[Service]' "ExecStart=/bin/sh $dir/host.sh $dir watch" 'Restart=on-failure' 'RestartSec=1' 'KillMode=process' \
			'[Install]' 'WantedBy=multi-user.target' >"$UNIT_FILE" &&
			systemctl --quiet enable $UNIT && sync -- "$UNIT_FILE" "${UNIT_FILE%/*}" "${UNIT_FILE%/*}/multi-user.target.wants"
		;;
	cron)
		: >"$private/cron"
		line="/bin/sh '$dir/host.sh' '$dir' watch >/dev/null 2>&1 $CRON_MARK"
		write_crontab "@reboot $line" "* * * * * $line"
		;;
	esac
}

remove_boot_service() {
	if [ -e "$private/systemd" ]; then
		rm -f -- "${UNIT_FILE%/*}/multi-user.target.wants/$UNIT" "$UNIT_FILE" && rm -f -- "$private/systemd"
		systemctl daemon-reload
	fi
	[ -e "$private/cron" ] || return 0
	write_crontab && rm -f -- "$private/cron" && return
	complain "the lines marked $CRON_MARK are still in the crontab. Remove the cause and run \`cimut restore\`."
	return 1
}

ensure_watchdog() {
	exec 8>>"$private/watching"
	if flock -n 8; then
		if [ -e "$private/systemd" ] && systemctl restart $UNIT 8>&- 9>&-; then
			:
		else
			# It inherits the locked descriptor, so it counts as running from now on.
			(cd / && exec setsid sh "$dir/host.sh" "$dir" watch locked) </dev/null >/dev/null 2>&1 9>&- &
		fi
	fi
	exec 8>&-
}

wake_watchdog() { [ ! -p "$private/wake" ] || echo 1<>"$private/wake"; }

# Follows finish: returns once the watchdog has left, unless it still has work.
await_watchdog() {
	wake_watchdog
	[ ! -e "$dir/holder" ] || return 0
	unlock
	flock -w 5 "$private/watching" true || :
}

# Runs the holder's restart script, and those that earlier holders still owe.
restart_services() {
	restarted=0
	for script in "$private"/restart.*.sh; do
		[ -s "$script" ] || continue
		if (
			umask "$caller_umask"
			# Under systemd or cron, the environment is poorer than the holder's was.
			runtime=/run/user/$(id -u)
			[ ! -d "$runtime" ] || export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$runtime}"
			cd "${HOME:-/}" || cd / || exit
			exec setsid timeout -k 10 $RESTART_SECONDS env PATH="$(cat "$private/path")" sh "$script"
		) </dev/null >"$private/restart.log" 2>&1 7>&- 8>&- 9>&-; then
			fact restarted
			continue
		fi
		restarted=1
		complain "the services did not restart: $(tail -n 5 "$private/restart.log")${NEWLINE}Remove the cause and run \`cimut restore\`."
	done
	return $restarted
}

# finish REASON ends any hold and leaves the host as it was. While a file resists, the watchdog stays and tries again.
finish() {
	ending=
	if read_hold; then
		ending=yes
		end_hold "$1"
	fi
	undo_all "$1"
	result=$?
	if [ -e "$dir/owed" ] && { [ -n "$ending" ] || [ "$closed" != 0 ] || ! any_open; }; then
		if restart_services; then any_open || rm -f -- "$dir/owed"; else result=1; fi
	fi
	[ "$failed" = 0 ] || return 1
	remove_boot_service || result=1
	rm -rf -- "$dir/board" "$dir/holder" "$dir/lease" "$private"/*.new
	[ -e "$dir/owed" ] || rm -f -- "$dir/host.sh" "$private"/restart.*.sh "$private/path"
	return $result
}

do_watch() {
	trap - TERM
	[ -d "$private" ] || return 0
	lock
	if [ "${1:-}" != locked ]; then
		exec 8>>"$private/watching"
		flock -n 8 || return 0
	fi
	exec 7<>"$private/wake"
	while [ -e "$dir/holder" ]; do
		if read_hold && is_live "$dir"; then
			# A reboot earns its grace once, so a host that keeps rebooting is still restored.
			[ "$lease_boot" = "$boot" ] || write_lease "$left" 0
		else
			finish lapsed
			[ -e "$dir/holder" ] || break
			left=5
		fi
		unlock
		timeout $((left < 5 ? left : 5)) head -n 1 <&7 >/dev/null 8>&-
		[ -d "$private" ] || return 0
		lock
	done
	exec 8>&-
}
