# shellcheck shell=sh
# Runs on a test host: gives Podman storage of its own, and makes an image that is laid out as Kolla's are.

# crun refuses a machine that shows both versions of control groups, though it is to use neither.
if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
mkdir -p /var/lib/containers /etc/containers
# An overlay cannot keep its layers on the overlay that /var/lib is here.
mount -t tmpfs tmpfs /var/lib/containers
mount -t tmpfs tmpfs /dev/shm
cat >/etc/containers/containers.conf <<'END'
[containers]
cgroups = "disabled"
netns = "host"
log_driver = "k8s-file"
default_ulimits = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "crun"
END

mkdir /run/image && cd /run/image || exit
venv=var/lib/kolla/venv/lib
nova=$venv/python3.11/site-packages/nova
mkdir -p usr $nova var/log/kolla
for dir in bin lib lib64; do ln -s usr/$dir $dir; done
# On the host this link leads nowhere.
ln -s /$venv/python3.11 $venv/python3
: >$nova/__init__.py
cat >$nova/api.py <<'END'
import logging


def status(path):
    logging.info("asked for %s", path)
    if path == "/never":
        return 404
    return 200
END
cat >$nova/service.py <<'END'
import logging
import socket
import sys

name, port = sys.argv[1], int(sys.argv[2])
logging.basicConfig(filename=f"/var/log/kolla/{name}.log", format="%(asctime)s %(levelname)s nova %(message)s")
if name == "nova_api":
    from nova import api
listener = socket.create_server(("", port))
while True:
    with listener.accept()[0] as client, client.makefile() as request:
        try:
            path = request.readline().split()[1]
            while request.readline().strip():
                pass
            status = api.status(path) if name == "nova_api" else 200
        except Exception:
            logging.exception("the request failed")
            status = 500
        client.sendall(b"HTTP/1.0 %d Nova\r\n\r\n" % status)
END
chown -R 42436:42400 $nova var/log/kolla
chmod 640 $nova/api.py
tar -c . | podman import -q - localhost/nova
