# The study of "CIMut: Ferramenta de Injeção de Falhas em Ambientes de Nuvens por Mutação",
# by Guilherme Silva Duarte and Erica Teixeira Gomes de Sousa (Universidade Federal Rural de Pernambuco):
# 31 faults in Nova, each run twice while a server is created and deleted.
#
#   deploy/lab/lab up && eval "$(deploy/lab/lab env)"
#   cimut run examples/paper/campaign.yaml
name: nova-paper
targets:
  - name: ${OS_CLOUD}
    cloud: ${OS_CLOUD}
    hosts:
      - name: controller
        ssh: ${LAB_USER}@${LAB_HOST}
        identity_file: ${LAB_KEY}
        known_hosts: ${LAB_KNOWN_HOSTS}
        sudo: true
source_root: /opt/stack/nova
services:
  manager: systemd
  modules:
    nova: ["devstack@n-*"]
    neutron: ["devstack@q-*"]
    cinder: ["devstack@c-*"]
    glance: [devstack@g-api]
    placement: [devstack@placement-api]
    keystone: [devstack@keystone]
restart: auto # the paper reboots the host for every experiment, which is "restart: reboot"
repeats: 2
workload:
  clients: 1
  openstack: {scenario: create-delete-server, image: halt, flavor: m1.small, network: private}
include: [faults.yaml]
