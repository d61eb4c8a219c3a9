#!/bin/sh
# Runs in a new mount namespace: makes the host's files private, adds the user, and becomes sshd.
set -eu
: "${base:?}" "${user:?}" "${shell:?}" "${password=}" "${rule=}" "${setup=}"

mkdir "$base/layers" "$base/scratch"
mount -t tmpfs tmpfs "$base/layers"
for dir in /etc /var/lib /var/spool /var/log /home /root; do
	layer=$base/layers$dir
	mkdir -p "$layer/upper" "$layer/work"
	chmod --reference="$dir" "$layer/upper"
	mount -t overlay overlay -o "lowerdir=$dir,upperdir=$layer/upper,workdir=$layer/work" "$dir"
done
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -m 755 /run/sshd
mkdir -m 1777 /run/lock

if [ "$user" = root ]; then
	usermod --password '*' --shell "$shell" root
else
	useradd --create-home --no-log-init --password '*' --shell "$shell" "$user"
fi
[ -z "$password" ] || echo "$user:$password" | chpasswd
[ -z "$rule" ] || printf 'Defaults !fqdn\n%s ALL=%s\n' "$user" "$rule" >/etc/sudoers.d/test
chown "$user" "$base/scratch"
install -m 644 "$base/id_ed25519.pub" /etc/ssh/authorized_keys
install -m 600 "$base/host_key" "$base/host_key.pub" /etc/ssh/
sh -euc "$setup"
exec /usr/sbin/sshd -D -e -f "$base/sshd_config"
