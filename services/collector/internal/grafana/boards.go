package main

// Conditions and groupings that the queries share.
const (
	onTarget = ` WHERE campaign =~ /^$campaign$/ AND target =~ /^$target$/ AND $timeFilter`
	onNode   = onTarget + ` AND node =~ /^$node$/`
	ofFaults = onTarget + ` AND kind = 'fault'`
	overTime = ` GROUP BY time($__interval), `
	// gaps leaves a line broken where nothing was measured.
	gaps = ` fill(null)`

	nodeName    = "$tag_target/$tag_node"
	moduleName  = "$tag_module on " + nodeName
	serviceName = "$tag_service on " + nodeName

	experiments = `SELECT title, verdict, ended FROM experiment` + ofFaults + ` ORDER BY time DESC LIMIT 1000`
)

var boards = []board{
	{uid: "cimut-services", title: "cimut: services and resources", since: "now-30m", filters: []string{"campaign", "target", "node"}, panels: []panel{
		{statusBands, "Status of each service", "", serviceName,
			`SELECT last(status) FROM service` + onNode + overTime + `target, node, service` + gaps},
		{lines, "CPU per module (100% is one core)", "percent", moduleName,
			`SELECT mean(cpu) FROM module` + onNode + overTime + `target, node, module` + gaps},
		{lines, "Memory per module", "bytes", moduleName,
			`SELECT mean(memory) FROM module` + onNode + overTime + `target, node, module` + gaps},
		{lines, "CPU per service", "percent", serviceName,
			`SELECT mean(cpu) FROM service` + onNode + overTime + `target, node, service` + gaps},
		{lines, "Memory per service", "bytes", serviceName,
			`SELECT mean(memory) FROM service` + onNode + overTime + `target, node, service` + gaps},
		{lines, "Mean CPU per process on each node", "percent", nodeName,
			`SELECT mean(cpu) FROM process` + onNode + overTime + `target, node` + gaps},
		{lines, "Mean memory per process on each node", "bytes", nodeName,
			`SELECT mean(memory) FROM process` + onNode + overTime + `target, node` + gaps},
		{lines, "CPU of each node", "percent", nodeName,
			`SELECT mean(cpu) FROM node` + onNode + overTime + `target, node` + gaps},
		{lines, "Memory in use on each node", "bytes", nodeName,
			`SELECT mean(memory) FROM node` + onNode + overTime + `target, node` + gaps},
	}},
	{uid: "cimut-recovery", title: "cimut: recovery", since: "now-3h", filters: []string{"campaign", "target", "node"}, panels: []panel{
		{dots, "From the restore to proven health", "s", "$tag_verdict",
			`SELECT recovery_seconds FROM experiment` + ofFaults + ` GROUP BY verdict`},
		{dots, "From the injection to activation, symptom and detection", "s", "$col",
			`SELECT activation_seconds AS activation, symptom_seconds AS symptom, detection_seconds AS detection FROM experiment` + ofFaults},
		{bars, "Mean time until ready after a restore", "s", "$tag_service",
			`SELECT mean(seconds) FROM restart` + onNode + ` AND phase = 'restore' AND ready = 1 GROUP BY service`},
		{lines, "Active services per module", "short", moduleName,
			`SELECT min(active) FROM module` + onNode + overTime + `target, node, module` + gaps},
		{lines, "Restarts by the service manager", "short", serviceName,
			`SELECT max(restarts) FROM service` + onNode + overTime + `target, node, service` + gaps},
		{dots, "Healthy after the restore", "bool_yes_no", "$tag_target",
			`SELECT healthy FROM experiment` + onTarget + ` GROUP BY target`},
	}},
	{uid: "cimut-campaign", title: "cimut: campaign overview", since: "now-24h", filters: []string{"campaign", "target"}, panels: []panel{
		{bars, "Attempts by verdict", "short", "$tag_verdict",
			`SELECT count(seconds) FROM experiment` + ofFaults + ` GROUP BY verdict`},
		{bars, "Verdicts by the fault's module", "short", "$tag_module $tag_verdict",
			`SELECT count(seconds) FROM experiment` + ofFaults + ` GROUP BY module, verdict`},
		{lines, "Attempts so far", "short", "$tag_verdict",
			`SELECT cumulative_sum(count(seconds)) FROM experiment` + ofFaults + overTime + `verdict fill(0)`},
		{dots, "Length of each attempt", "s", "$tag_kind $tag_mode",
			`SELECT seconds FROM experiment` + onTarget + ` GROUP BY kind, mode`},
		{dots, "Length of the workload's steps", "s", "$tag_step",
			`SELECT max(seconds) FROM step` + onTarget + ` AND phase = 'workload' AND result = 'ok'` + overTime + `step fill(none)`},
		{bars, "Steps by result", "short", "$tag_step $tag_result",
			`SELECT count(seconds) FROM step` + ofFaults + ` AND phase = 'workload' GROUP BY step, result`},
		{table, "Latest attempts", "", "",
			`SELECT fault, target, verdict, flags, seconds, reason FROM experiment` + ofFaults + ` ORDER BY time DESC LIMIT 200`},
	}},
}
