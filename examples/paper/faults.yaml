# Tables 3 to 7 of Duarte and Sousa's paper (see campaign.yaml), placed in Nova 26.2.2 (Zed) as Debian 12 ships it.
# Each id is a Red Hat Bugzilla report: https://bugzilla.redhat.com/show_bug.cgi?id=ID
# The labels are the paper's. class, odc_activity, odc_trigger and severity describe the report, not the edit;
# paper_outcome and paper_units_down are what its authors saw.
# Where the paper prints the same text as original and as mutated, the edit here is a leading tab.
faults:
  - id: "1906941"
    file: nova/compute/manager.py
    line: 4044
    original: "                self.volume_api.begin_detaching(context, volume_id)"
    mutated: ""
    labels:
      name: "Failover volume"
      class: crash
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: High
      paper_outcome: functional-impact

  # The paper prints the replacement on one line; two keep the length of the file.
  - id: "1908405"
    file: nova/virt/ironic/driver.py
    line: 742
    original: "        self.hash_ring = hash_ring.HashRing(services,\n                                            partitions=_HASH_RING_PARTITIONS)"
    mutated: "        self.hash_ring = hash_ring.HashRing({next(iter(services))},\n                                            partitions=_HASH_RING_PARTITIONS) if services else hash_ring.HashRing(services, partitions=_HASH_RING_PARTITIONS)"
    labels:
      name: "Post-Reboot Desync"
      class: crash
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: Unspecified
      paper_outcome: functional-impact

  # The paper cuts the original short at self.driver.init.
  - id: "1894829"
    file: nova/compute/manager.py
    line: 1526
    original: "        self.driver.init_host(host=self.host)"
    mutated: ""
    labels:
      name: "Libvirtd Hang (RHOSP16)"
      class: crash
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: Urgent
      paper_outcome: functional-impact

  # The paper's original is not in this file, so this is the line it names. The replacement lacks its opening quote there too.
  - id: "1774332"
    file: nova/objects/block_device.py
    line: 90
    original: "        'volume_size': fields.IntegerField(nullable=True),"
    mutated: "        volume_size': none,"
    labels:
      name: "Instance Resize (No-Swap)"
      class: crash
      odc_activity: System Test
      odc_trigger: Blocked Test
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu n-sch n-cond-cell1 n-novnc-cell1 n-super-cond

  - id: "1851417"
    file: nova/compute/manager.py
    line: 8681
    original: "                with timeutils.StopWatch() as timer:"
    mutated: "                for service, info in statuses.items():"
    labels:
      name: "Live Migration with SR-IOV"
      class: crash
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: High
      paper_outcome: functional-impact

  - id: "1852110"
    file: nova/compute/manager.py
    line: 10409
    original: "            nodenames = set(self.driver.get_available_nodes())"
    mutated: "            nodenames = '2'"
    labels:
      name: "PCI Mismatch (Host Evacuation)"
      class: crash
      odc_activity: System Test
      odc_trigger: Startup/Restart
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1899468"
    file: nova/compute/manager.py
    line: 3298
    original: "        self.driver.power_on(context, instance,"
    mutated: ""
    labels:
      name: "Nova-Manage Force Refresh"
      class: crash
      odc_activity: System Test
      odc_trigger: Startup/Restart
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1700390"
    file: nova/virt/libvirt/driver.py
    line: 134
    original: "from nova.volume import cinder"
    mutated: "from nova import cinder"
    labels:
      name: "Reboot Hang (KVM-RT)"
      class: crash
      odc_activity: System Test
      odc_trigger: Startup/Restart
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1860808"
    file: nova/compute/manager.py
    line: 6402
    original: "        network_info = self.network_api.add_fixed_ip_to_instance(context,"
    mutated: "\t        network_info = self.network_api.add_fixed_ip_to_instance(context,"
    labels:
      name: "Cold Evacuation (Down Hosts)"
      class: crash
      odc_activity: Function Test
      odc_trigger: Test Interaction
      severity: Medium
      paper_outcome: functional-impact

  - id: "1860904"
    file: nova/compute/manager.py
    line: 2382
    original: "            self.compute_task_api.build_instances(context, [instance],"
    mutated: "\t            self.compute_task_api.build_instances(context, [instance],"
    labels:
      name: "Disk Address Persistence (OSP17)"
      class: crash
      odc_activity: Design Review
      odc_trigger: Backward Compatibility
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1899581"
    file: nova/compute/api.py
    line: 83
    original: "from nova.scheduler import utils as scheduler_utils"
    mutated: "from nova.scheduler import utils"
    labels:
      name: "Messaging Timeout (BDM Creation)"
      class: crash
      odc_activity: Code Inspection
      odc_trigger: Concurrency
      severity: Medium
      paper_outcome: functional-impact

  - id: "1851490"
    file: nova/compute/manager.py
    line: 244
    original: "class InstanceEvents(object):"
    mutated: ""
    labels:
      name: "Revert Migration Failure (Faulty Host)"
      class: crash
      odc_activity: System Test
      odc_trigger: Recovery/Exception
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1679420"
    file: nova/config.py
    line: 38
    original: "def set_lib_defaults():"
    mutated: ""
    labels:
      name: "SSL Provisioning Failure"
      class: hang
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu n-sch n-cond-cell1 n-novnc-cell1 n-super-cond

  - id: "1774243"
    file: nova/compute/resource_tracker.py
    line: 128
    original: "    def instance_claim(self, context, instance, nodename, allocations,"
    mutated: "    (self, context, instance, nodename, allocations"
    labels:
      name: "Migration Error (Failed Compute)"
      class: hang
      odc_activity: System Test
      odc_trigger: Blocked Test
      severity: Urgent
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  # The paper has one space before the comment.
  - id: "1668318"
    file: nova/api/openstack/compute/keypairs.py
    line: 70
    original: "    def create(self, req, body):  # noqa"
    mutated: "    0"
    labels:
      name: "ed25519 Key Support (Nova)"
      class: hang
      odc_activity: System Test
      odc_trigger: Recovery/Exception
      severity: Low
      paper_outcome: functional-impact

  - id: "1590472"
    file: nova/virt/libvirt/driver.py
    line: 723
    original: "    def init_host(self, host):"
    mutated: ""
    labels:
      name: "RFE: QEMU VFIO (NVMe)"
      class: performance
      odc_activity: System Test
      odc_trigger: Blocked Test
      severity: Unspecified
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1834451"
    file: nova/compute/manager.py
    line: 1055
    original: "    def _init_instance(self, context, instance):"
    mutated: "\t    def _init_instance(self, context, instance):"
    labels:
      name: "nova-compute RP Update Failure"
      class: performance
      odc_activity: System Test
      odc_trigger: Startup/Restart
      severity: Low
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1856426"
    file: nova/compute/manager.py
    line: 729
    original: "    def _get_instances_on_driver(self, context, filters=None):"
    mutated: "    _get_instances_on_driver(self, context, filters=None):"
    labels:
      name: "Tempest Failures (16z2 to 16.1)"
      class: performance
      odc_activity: Code Inspection
      odc_trigger: Backward Compatibility
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1569039"
    file: nova/virt/libvirt/driver.py
    line: 1138
    original: "    def _check_cpu_set_configuration(self):"
    mutated: "    def _check_cpu_set_configuration:"
    labels:
      name: "Live Migration fails"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Blocked Test
      severity: Unspecified
      paper_outcome: explicit-error
      paper_units_down: c-vol

  - id: "1907392"
    file: nova/api/openstack/compute/volumes.py
    line: 35
    original: "from nova.volume import cinder"
    mutated: "from volume import cinder"
    labels:
      name: "n-api BDM Validation"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: Unspecified
      paper_outcome: functional-impact

  - id: "1904525"
    file: nova/compute/manager.py
    line: 1055
    original: "    def _init_instance(self, context, instance):"
    mutated: "    def _init_instance self, context, instance:"
    labels:
      name: "NOSTATE after FFU & Stop"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Software Configuration
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1878749"
    file: nova/api/openstack/compute/servers.py
    line: 93
    original: "class ServersController(wsgi.Controller):"
    mutated: "let ServersController(wsgi.Controller):"
    labels:
      name: "API Compute Server DELETE Issue"
      class: incorrect-functionality
      odc_activity: Design Review
      odc_trigger: Design Conformance
      severity: Urgent
      paper_outcome: functional-impact

  # The paper writes the name with a leading underscore.
  - id: "1767797"
    file: nova/compute/manager.py
    line: 394
    original: "    def exit_wait_early(self, events):"
    mutated: "\t    def exit_wait_early(self, events):"
    labels:
      name: "Unshelve Scheduling Issue (SR-IOV)"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Recovery/Exception
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1820202"
    file: nova/virt/libvirt/driver.py
    line: 368
    original: "        with self._lock:"
    mutated: "\t        with self._lock:"
    labels:
      name: "Live Migration CPU Mapping Error"
      class: incorrect-functionality
      odc_activity: Code Inspection
      odc_trigger: Logic/Flow
      severity: High
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1614280"
    file: nova/scheduler/filters/compute_filter.py
    line: 24
    original: "class ComputeFilter(filters.BaseHostFilter):"
    mutated: "let ComputeFilter(filters.BaseHostFilter):"
    labels:
      name: "Overcommit Launch Conflict (isolcpus)"
      class: incorrect-functionality
      odc_activity: Code Inspection
      odc_trigger: Backward Compatibility
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-sch

  - id: "1643487"
    file: nova/virt/libvirt/driver.py
    line: 723
    original: "    def init_host(self, host):"
    mutated: "\t    def init_host(self, host):"
    labels:
      name: "RFE: Raw Ephemeral Disk"
      class: incorrect-functionality
      odc_activity: Function Test
      odc_trigger: Test Interaction
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1728298"
    file: nova/virt/libvirt/driver.py
    line: 194
    original: "def patch_tpool_proxy():"
    mutated: "\tdef patch_tpool_proxy():"
    labels:
      name: "virtio-scsi to virtio-blk (Rescue)"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Hardware Configuration
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1872314"
    file: nova/virt/libvirt/driver.py
    line: 175
    original: "VOLUME_DRIVERS = {"
    mutated: "DRIVERS = {"
    labels:
      name: "Trailing Number Launch Block"
      class: incorrect-functionality
      odc_activity: Design Review
      odc_trigger: Design Conformance
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: c-vol

  - id: "1877289"
    file: nova/virt/libvirt/driver.py
    line: 335
    original: "    def delete_waiter(self, token: 'AsyncDeviceEventsHandler.Waiter'):"
    mutated: "    def delete_waiter(self, 'AsyncDeviceEventsHandler.Waiter'):"
    labels:
      name: "RFE: Unique RBD Users (OSP17)"
      class: incorrect-functionality
      odc_activity: Design Review
      odc_trigger: Side Effects
      severity: Unspecified
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1808416"
    file: nova/virt/libvirt/driver.py
    line: 400
    original: "class LibvirtDriver(driver.ComputeDriver):"
    mutated: "\tclass LibvirtDriver(driver.ComputeDriver):"
    labels:
      name: "Unshelve Restriction (Migration/Resize)"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Blocked Test
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu

  - id: "1852299"
    file: nova/virt/libvirt/driver.py
    line: 1849
    original: "        self, connection_info: ty.Dict[str, ty.Any]"
    mutated: "        self, ty.Dict[str, ty.Any]"
    labels:
      name: "Snapshot Deletion Error (Cinder NFS)"
      class: incorrect-functionality
      odc_activity: System Test
      odc_trigger: Startup/Restart
      severity: Medium
      paper_outcome: explicit-error
      paper_units_down: n-cpu
