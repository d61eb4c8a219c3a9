# Faults that leave every service active, and so pass a check of the services' status.
#
#   deploy/lab/lab up && eval "$(deploy/lab/lab env)"
#   cimut run examples/lab/campaign.yaml
name: beyond-status
targets:
  - name: ${OS_CLOUD}
    cloud: ${OS_CLOUD}
    hosts:
      - name: controller
        ssh: ${LAB_USER}@${LAB_HOST}
        identity_file: ${LAB_KEY}
        known_hosts: ${LAB_KNOWN_HOSTS}
        sudo: true
source_root:
  nova: /opt/stack/nova
  neutron: /usr/lib/python3/dist-packages
services:
  modules:
    nova: [devstack@n-api, devstack@n-sch, devstack@n-cpu, "devstack@n-*cond*"]
    neutron: [devstack@q-svc]
workload:
  timeout: 60s
  openstack: {scenario: create-delete-server, image: halt, flavor: m1.small, network: private}
faults:
  # Silent: the server is created and deleted without an error, and its port stays behind.
  - id: leaked-port
    file: nova/compute/manager.py
    line: 3050
    original: self._try_deallocate_network(context, instance, requested_networks)
    mutated: pass
    expect: [functional-impact]
  # Propagated: a bug in Neutron shows as errors in Nova.
  - id: port-refused
    file: neutron/plugins/ml2/plugin.py
    line: 1567
    original: self._before_create_port(context, port)
    mutated: self._before_create_port(context, None)
    expect: [functional-impact]
  # Degraded: all is right, only late.
  - id: slow-delete
    file: nova/compute/manager.py
    line: 932
    original: self._clean_instance_console_tokens(context, instance)
    mutated: __import__('time').sleep(15)
    expect: [degraded]
