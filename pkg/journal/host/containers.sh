# shellcheck shell=sh disable=SC2034,SC2153,SC2154 # the parts of this program share variables
# Files inside containers, which have the address ENGINE:CONTAINER:PATH.
#
# A container's root is an overlay, and whatever changes in it lands in one directory of the host: its layer.
# While the overlay is mounted we work through it, and otherwise in the layer itself. So restoring needs
# neither a running container nor its engine, and cannot reach another container that took the same name.

# split_address ADDRESS sets engine, container and inner. It fails for a path on the host.
split_address() {
	case $1 in docker:*:/* | podman:*:/*) ;; *) return 1 ;; esac
	engine=${1%%:*} inner=${1#*:}
	container=${inner%%:*} inner=${inner#*:}
}

# Under systemd or cron, the path is poorer than the holder's was.
ask_engine() {
	PATH=$PATH:$(cat "$private/path" 2>/dev/null || echo /bin) timeout 60 "$engine" "$@" </dev/null 7>&- 8>&- 9>&-
}

inspect() { ask_engine inspect --type container -f "$1" -- "$container"; }

# overlays MOUNTINFO prints the upper directory and the mount point of each whole overlay.
overlays() { sed -n 's|^[^ ]* [^ ]* [^ ]* / \([^ ]*\) .* - overlay .*[ ,]upperdir=\([^,]*\).*|\2 \1|p' "$1"; }

# Sets root to where the layer is mounted, or else to the layer. An engine may have named it by a relative path.
find_root() {
	root=$(overlays /proc/self/mountinfo | while read -r upper point; do
		case $layer in "$upper" | */"$upper") fact "$point" && break ;; esac
	done)
	root=${root:-$layer}
}

# Follows split_address: sets container_id, layer and root for the container that runs under that name now.
find_layer() {
	is_root || { complain "$container is a container, and only root can change its files: use sudo"; return 1; }
	found=$(inspect '{{.Id}} {{.State.Pid}}') || return 1
	container_id=${found% *}
	[ "${found#* }" != 0 ] || { complain "the container $container does not run"; return 1; }
	layer=$(overlays "/proc/${found#* }/mountinfo" | sed -n 's| /$||p')
	case $layer in '' | /*) ;; *) layer=$(inspect '{{.GraphDriver.Data.UpperDir}}') ;; esac
	[ -d "$layer" ] && find_root && [ "$root" != "$layer" ] && [ -d "$root" ] && return
	complain "the host does not see the container $container as a kernel overlay: cimut needs the storage driver overlay or overlay2"
	return 1
}

# A link in a container would lead us to the host's files.
is_direct() { [ "$(realpath -m -- "$1")" = "$1" ]; }

# resolve ADDRESS sets wanted to its real form, and real to where the host sees that file now.
resolve() {
	container_id='' layer=''
	if ! split_address "$1"; then
		real=$(realpath -e -- "$1") && wanted=$real
		return
	fi
	find_layer || return 1
	wanted=$1 real=$root$inner
	is_direct "$real" && [ -e "$real" ] && return
	complain "$1 is missing, or is not the file's real path"
	return 1
}

# The directory of layers is still there, so this is no volume that has yet to be mounted.
is_removed() { [ -n "$layer" ] && [ ! -e "$layer" ] && [ -d "${layer%/*/*}" ]; }

is_replaced() { [ -n "$layer" ] && { is_removed || { found=$(inspect '{{.Id}}') && [ "$found" != "$container_id" ]; }; }; }

# Whether the container that has the name now, running or not, holds the original.
successor_has_original() {
	found=$(ask_engine cp -- "$container:$inner" - 2>/dev/null | tar -xOf - 2>/dev/null | sha256sum)
	[ "${found%% *}" = "$original" ]
}

# Whether the container has started or stopped since read_entry.
has_moved() {
	[ -n "$layer" ] && ! (
		before=$root
		find_root
		[ "$root" = "$before" ]
	)
}
