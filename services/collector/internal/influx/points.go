// Package influx writes samples and results to InfluxDB. docs/metrics.md describes the schema.
package influx

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/influxdata/influxdb-client-go/v2/api/write"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
)

type (
	tags   = map[string]string
	fields = map[string]any
)

// Line protocol has no safe escape for a backslash or a line break in a tag, nor for a line break in a field.
var (
	safeTag   = strings.NewReplacer(`\`, "/", "\n", " ", "\r", " ", "\t", " ")
	safeField = strings.NewReplacer("\n", " ", "\r", " ")
)

// maxFieldBytes bounds a text field, well below InfluxDB's 64 KB.
const maxFieldBytes = 2000

// point leaves out empty tags and texts, and figures that are nil.
func point(measurement string, at time.Time, values fields, labels ...tags) *write.Point {
	p := write.NewPointWithMeasurement(measurement).SetTime(at)
	for _, set := range labels {
		for key, value := range set {
			if value != "" {
				p.AddTag(key, safeTag.Replace(value))
			}
		}
	}
	for key, value := range values {
		switch value := value.(type) {
		case *float64:
			if value != nil {
				p.AddField(key, *value)
			}
		case *int64:
			if value != nil {
				p.AddField(key, *value)
			}
		case string:
			if value != "" {
				p.AddField(key, safeField.Replace(strings.ToValidUTF8(display.Cut(value, maxFieldBytes), "")))
			}
		default:
			p.AddField(key, value)
		}
	}
	return p.SortTags().SortFields()
}

// SamplePoints turns a sample into the measurements node, module, service and process.
func SamplePoints(sample evidence.Sample) []*write.Point {
	node := tags{"campaign": sample.Campaign, "target": sample.Target, "node": sample.Host}
	points := []*write.Point{point("node", sample.At, withLoad(fields{"services": len(sample.Services)}, sample.Node), node)}
	modules := map[string][]evidence.ServiceSample{}
	for _, service := range sample.Services {
		modules[service.Module] = append(modules[service.Module], service)
		labels := tags{"module": service.Module, "service": service.Name}
		points = append(points, point("service", sample.At, withLoad(fields{
			"status": string(service.Status), "up": count(service.Status == evidence.Active),
			"restarts": service.Restarts, "processes": len(service.Processes),
		}, service.Load), node, labels))
		// The pid is no tag, since every restart would add series. A process's place in its service is.
		for rank, process := range service.Processes {
			points = append(points, point("process", sample.At, withLoad(fields{"pid": process.PID}, process.Load),
				node, labels, tags{"rank": strconv.Itoa(rank)}))
		}
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		points = append(points, point("module", sample.At, moduleFields(modules[module]), node, tags{"module": module}))
	}
	return points
}

// moduleFields gives no CPU while a running service has no rate yet: a partial sum would look like a dip.
func moduleFields(services []evidence.ServiceSample) fields {
	var cpu float64
	var memory int64
	var running, rated int
	statuses := map[evidence.Status]int{}
	for _, service := range services {
		statuses[service.Status]++
		if service.Memory != nil {
			memory, running = memory+*service.Memory, running+1
		}
		if service.CPU != nil {
			cpu, rated = cpu+*service.CPU, rated+1
		}
	}
	values := fields{}
	for _, status := range evidence.Statuses {
		values[string(status)] = statuses[status]
	}
	if running > 0 {
		values["memory"] = memory
	}
	if running > 0 && rated == running {
		values["cpu"] = cpu
	}
	return values
}

func withLoad(values fields, load evidence.Load) fields {
	values["cpu"], values["memory"] = load.CPU, load.Memory
	return values
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
