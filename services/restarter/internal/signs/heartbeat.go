package signs

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
)

// heartbeatAPIs says where each API lists heartbeats, and how long one counts by default.
var heartbeatAPIs = map[string]struct {
	path, key string
	lifetime  time.Duration
}{
	cloud.Compute: {"os-services", "services", 60 * time.Second},
	cloud.Volume:  {"os-services", "services", 60 * time.Second},
	cloud.Network: {"agents", "agents", 75 * time.Second},
}

// expiryMargin is the life that a heartbeat must have left: enough for the next one to come in time.
const expiryMargin = 15 * time.Second

// longGone is the silence after which a worker that is down is taken to be out of service.
const longGone = 15 * time.Minute

type heartbeat struct {
	program, host string
	up            bool
	at            time.Time
}

// expiring is false for one that is older still and counts as up: it belongs to a cloud with a longer lifetime.
func (h heartbeat) expiring(now time.Time, lifetime time.Duration) bool {
	left := lifetime - now.Sub(h.at)
	return left < expiryMargin && left > -2*time.Second
}

func (h heartbeat) lapsed(now time.Time, lifetime time.Duration) bool {
	return h.expiring(now, lifetime) || !h.up && now.Sub(h.at) < longGone
}

func listHeartbeats(ctx context.Context, client *cloud.Client, api string) ([]heartbeat, error) {
	rows, err := client.List(ctx, cloud.Request{Service: api, Path: heartbeatAPIs[api].path}, heartbeatAPIs[api].key)
	return parseHeartbeats(rows), err
}

// parseHeartbeats reads Nova's and Cinder's services and Neutron's agents, without those that were switched off.
func parseHeartbeats(rows []gjson.Result) []heartbeat {
	var beats []heartbeat
	for _, row := range rows {
		if row.Get("status").Str == "disabled" || row.Get("admin_state_up").Type == gjson.False {
			continue
		}
		stamp := strings.Replace(row.Get("updated_at").Str, " ", "T", 1)
		if agent := row.Get("heartbeat_timestamp"); agent.Exists() {
			stamp = strings.Replace(agent.Str, " ", "T", 1)
		}
		at, _ := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(stamp, "Z"))
		beats = append(beats, heartbeat{row.Get("binary").Str, row.Get("host").Str, row.Get("state").Str == "up" || row.Get("alive").Bool(), at})
	}
	return beats
}

// heartbeatsOf picks those of a service's program on its host. Cinder writes host@backend, and names may be qualified.
func heartbeatsOf(all []heartbeat, subject Subject) []heartbeat {
	short := func(host string) string { return strings.ToLower(host[:strings.IndexAny(host+".", ".@")]) }
	return slices.DeleteFunc(slices.Clone(all), func(beat heartbeat) bool {
		return beat.program != subject.Service.Program || short(beat.host) != short(subject.Snapshot.Hostname)
	})
}

// overdue says what is wrong with a service's heartbeats, or nothing. With needNew they must come from the new processes.
func overdue(beats []heartbeat, subject Subject, needNew bool, lifetime time.Duration) string {
	// Entries that are down may be left over from an older set-up.
	beats = slices.DeleteFunc(beats, func(beat heartbeat) bool { return !beat.up })
	if len(beats) == 0 {
		return "the cloud lists it as down"
	}
	for _, beat := range beats {
		if needNew && !beat.at.After(subject.Since) {
			return "it has sent no heartbeat since it started"
		}
		if beat.expiring(subject.Snapshot.Clock, lifetime) {
			return "its last heartbeat is about to expire"
		}
	}
	return ""
}
