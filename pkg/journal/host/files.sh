# shellcheck shell=sh disable=SC2034,SC2153,SC2154 # the parts of this program share variables
# Changing files and putting them back.
#
# private/open/ID holds an address, its original hash, and then the hash of each mutant written there.
# For a file in a container, the container's id and layer follow the original hash on its line.
# private/backup/ID is a copy of the original. Beside the file, the directory .cimut-ID holds a hard
# link to the original, so restoring is one rename. Only we can write in that directory, and we work
# from inside it, so whoever owns the source cannot swap a file under us.

# read_entry ID sets address, original and mutants; and path, name and side, as the host sees them now.
read_entry() {
	address='' original='' container_id='' layer='' mutants=''
	{
		IFS= read -r address && read -r original container_id layer &&
			while read -r mutant; do mutants="$mutants $mutant"; done
	} <"$private/open/$1"
	path=$address
	if [ -n "$layer" ] && split_address "$address"; then find_root && path=$root$inner; fi
	name=${path##*/} side=${path%/*}/.cimut-$1
}

# each_entry COMMAND runs COMMAND ID for every open mutation.
each_entry() {
	for entry in "$private"/open/*; do
		[ -f "$entry" ] || continue
		read_entry "${entry##*/}"
		"$1" "${entry##*/}"
	done
}

any_open() {
	set -- "$private"/open/*
	[ -f "$1" ]
}

# hash_of FILE sets sum, which is "none" for anything but a regular file. It fails if FILE cannot be read.
hash_of() {
	sum=none
	[ -f "$1" ] && [ ! -L "$1" ] || return 0
	sum=$(sha256sum <"$1") && sum=${sum%% *}
}

has_hash() { hash_of "$1" && [ "$sum" = "$2" ]; }

# hash_entry ID is hash_of for an entry's file, in a container that may keep crashing and starting.
hash_entry() {
	for _ in 1 2 3 4 5; do
		if [ -n "$layer" ] && ! is_direct "${path%/*}"; then
			complain "a link has taken the place of a directory of $address"
			return 1
		fi
		hash_of "$path"
		set -- "$1" $?
		has_moved || return "$2"
		read_entry "$1"
	done
	return 1
}

is_mutant() { case "$mutants " in *" $sum "*) ;; *) return 1 ;; esac; }

# A file that is gone together with its sibling may be on a volume that is not mounted yet.
is_away() { [ ! -e "$path" ] && [ ! -L "$path" ] && [ ! -e "$side" ]; }

enter_side() {
	[ -d "$side" ] || mkdir -m 700 -- "$side" || return 1
	# shellcheck disable=SC3067 # every Linux sh has -O
	[ ! -L "$side" ] && cd -P -- "$side" && [ -O . ] && [ "$PWD" = "$side" ] && return
	complain "$side is not the directory that cimut made"
	return 1
}

clear_bytecode() {
	case $name in *.py) rm -f -- "${path%/*}/__pycache__/${name%.py}".*.pyc "${path}c" "${path}o" ;; esac
}

# In place, because running services have the file mapped.
zero_switch() {
	set -- "$dir/board/switch"
	# shellcheck disable=SC3067
	if [ -f "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]; then
		head -c "$(stat -c %s -- "$1")" /dev/zero 1<>"$1"
	fi
}

drop_entry() {
	cd / || return
	[ -z "$original" ] || rm -rf -- "$side"
	rm -f -- "$private/open/$1" "$private/backup/$1"
}

put_back() {
	enter_side || return 1
	if ! has_hash original "$original"; then
		has_hash "$private/backup/$1" "$original" || { complain "$private/backup/$1 is missing or damaged"; return 1; }
		rm -f original && cp --preserve=all -- "$private/backup/$1" original && sync original || return 1
	fi
	# A build tool must see the restored file as newer than what it built from the mutant.
	case $name in *.py) ;; *) touch original ;; esac
	mv -fT original "../$name" && has_hash "../$name" "$original"
}

# undo_removed ID is for a file whose container is gone, and the mutation with it unless someone made an image of it.
undo_removed() {
	if successor_has_original; then
		outcome=reverted
	elif [ -n "$keep_changed" ]; then
		outcome=overwritten
	else
		overwritten=$((overwritten + 1))
		complain "the container of $address was removed, and no new one has the original, which is $private/backup/$1." \
			"Make the container anew from a clean image and run \`cimut restore\`, or accept it with \`cimut restore --keep-changed\`."
		return 1
	fi
}

# undo ID follows read_entry. It counts in closed, overwritten and failed.
undo() {
	if [ -z "$mutants" ]; then
		drop_entry "$1"
		return
	fi
	outcome=$reason
	if is_removed; then
		undo_removed "$1" || return 0
	elif ! hash_entry "$1"; then
		false
	elif is_mutant; then
		put_back "$1" && clear_bytecode && sync -- "${path%/*}/" && ! has_moved
	elif [ "$sum" = "$original" ]; then
		outcome=reverted
		clear_bytecode && sync -- "$path" "${path%/*}/"
	elif [ -n "$keep_changed" ]; then
		outcome=overwritten
		clear_bytecode
	elif is_away; then
		failed=$((failed + 1))
		complain "$address is missing, and may come back mutated. Its original is $private/backup/$1." \
			"Mount its volume and run \`cimut restore\`, or accept the loss with \`cimut restore --keep-changed\`."
		return
	else
		overwritten=$((overwritten + 1))
		clear_bytecode
		[ ! -e "$path" ] || rm -rf -- "$side"
		complain "$address was left as it is, and may still hold the mutation. Its original is $private/backup/$1." \
			"Copy that over it and run \`cimut restore\`, or accept the file with \`cimut restore --keep-changed\`."
		return
	fi || {
		failed=$((failed + 1))
		complain "$address is still mutated. Its original is $private/backup/$1. Remove the cause and run \`cimut restore\`."
		return
	}
	remember "undone $1 ${now:=$(date +%s)} $outcome"
	drop_entry "$1"
	closed=$((closed + 1))
	fact "$outcome $address"
}

# undo_wherever ID tries again if the file's container started or stopped under it.
undo_wherever() {
	for _ in 1 2 3 4; do
		set -- "$1" "$failed"
		undo "$1"
		if [ "$failed" = "$2" ] || ! has_moved; then return; fi
		failed=$2
		read_entry "$1"
	done
	undo "$1"
}

# undo_all REASON. Removing the uploads also stops an apply that is still on its way.
undo_all() {
	reason=$1 closed=0 overwritten=0 failed=0 now=
	zero_switch
	set -- "$private"/upload/*
	[ ! -e "$1" ] || rm -f -- "$@"
	each_entry undo_wherever
	[ $failed = 0 ] || return 1
	[ $overwritten = 0 ] || return "$OVERWRITTEN"
}

match_entry() { [ "$address" != "$wanted" ] || id=$1; }

# stage UPLOAD BASE SUM PATH readies a mutant beside its file, and adds it to staged.
stage() {
	resolve "$4" || return 1
	origin="$2${layer:+ $container_id $layer}"
	case $wanted in *"$NEWLINE"*) complain "$4 leads to a name with a line break"; return 1 ;; esac
	case $seen in *"$NEWLINE$wanted$NEWLINE"*) complain "$wanted is changed twice at once"; return 1 ;; esac
	seen=$seen$wanted$NEWLINE id='' keep=previous
	each_entry match_entry
	if [ -n "$id" ]; then
		read_entry "$id"
		if [ "$path" != "$real" ] || ! { hash_entry "$id" && is_mutant; }; then
			undo "$id"
			[ ! -e "$private/open/$id" ] || return "$OVERWRITTEN"
			id=
		fi
	fi
	if [ -z "$id" ]; then
		id=$1 keep=original
		printf '%s\n%s\n' "$wanted" "$origin" >"$private/open/$id"
	fi
	staged="$staged $id:$keep:$2"
	read_entry "$id"
	[ -n "$original" ] || { complain "cannot write the journal in $private"; return 1; }
	[ -f "$path" ] || { complain "$address is not a regular file"; return 1; }
	enter_side || return 1
	[ $keep = original ] || rm -f previous mutant
	ln -PT "../$name" $keep 2>/dev/null || cp -PT --preserve=all "../$name" $keep || return 1
	has_hash $keep "$2" || { complain "$address is not the file that the fault was made for"; return "$OVERWRITTEN"; }
	if [ $keep = original ]; then
		cp --preserve=all original "$private/backup/$id" || return 1
	fi
	mv -T -- "$private/upload/$1" mutant && cp --attributes-only --preserve=all $keep mutant || return 1
	has_hash mutant "$3" || { complain "the upload for $address is incomplete"; return 1; }
	# shellcheck disable=SC2046 # numbers
	set -- "$3" $(stat -c '%u:%g:%a %Y' $keep mutant)
	[ "$2" = "$4" ] || { complain "cannot give $address its owner and mode again: log in as its owner, or use sudo"; return 1; }
	stamp_mutant "$3" && fact "$1" >>"$private/open/$id" &&
		sync -- mutant $keep . .. "$private/open/$id" "$private/backup/$id" "$private/open" "$private/backup" "$dir"
}

# stamp_mutant OLD-TIME. Python tells versions apart by whole seconds, and may cache them where
# we cannot see, so each mutant gets a second of its own.
stamp_mutant() {
	case $name in *.py) ;; *) touch mutant; return ;; esac
	stamp=
	[ ! -f "$private/stamp" ] || read -r stamp <"$private/stamp"
	is_number "$stamp" || stamp=0
	stamp=$((stamp < now ? now : stamp + 1))
	[ $stamp != "$1" ] || stamp=$((stamp + 1))
	fact $stamp 1<>"$private/stamp" && touch -d "@$stamp" mutant
}

read_staged() {
	id=${1%%:*} base=${1##*:} keep=${1#*:}
	keep=${keep%:*}
	read_entry "$id"
}

swap_staged() {
	for item in $staged; do
		read_staged "$item"
		enter_side || return 1
		has_hash "../$name" "$base" || { complain "$address changed a moment ago"; return "$OVERWRITTEN"; }
		mv -fT mutant "../$name" || return 1
		swapped="$swapped $id"
		clear_bytecode && sync .. || return 1
	done
}

# Takes back a failed apply. What cannot be taken back stays in the journal.
unstage() {
	for item in $staged; do
		read_staged "$item"
		case "$swapped " in *" $id "*)
			{ enter_side && mv -fT "$keep" "../$name" && sync ..; } || continue
			clear_bytecode
			;;
		esac
		[ "$keep" = previous ] || drop_entry "$id"
	done
}
