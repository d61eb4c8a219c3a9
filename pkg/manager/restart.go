package manager

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

func (m *hostManager) RestartScript(names []string) string {
	return m.buildScript() + m.restartScript(m.settings.Waves(names), nil)
}

// buildScript keeps the build's output for a failure, and then only its end.
func (m *hostManager) buildScript() string {
	if m.settings.Build == "" {
		return ""
	}
	return fmt.Sprintf(`built=$(sh -c %s 2>&1 </dev/null) || {
  printf 'services.build exited with %%s: %%s\n' "$?" "$(printf '%%s\n' "$built" | tail -n 10)" >&2
  exit 1
}
`, remote.Quote(m.settings.Build))
}

// killDelay is all that a hurried service gets. The others get it on top of the stop timeout,
// so that a restart command which did nothing is found out before anything is killed.
const killDelay = 500 * time.Millisecond

func (m *hostManager) restartScript(waves [][]string, hurried []string) string {
	grace := time.Duration(m.settings.Timeouts.WithDefaults().Stop)
	var text strings.Builder
	text.WriteString(m.functions() + script("restart"))
	for _, wave := range waves {
		for _, name := range wave {
			untilKilled := grace + killDelay
			if slices.Contains(hurried, name) {
				untilKilled = killDelay
			}
			known := m.service(name)
			fmt.Fprintf(&text, "restart %s %s %d %d %s &\nstarted=\"$started $!\"\n",
				remote.Quote(name), remote.Quote(known.Executable), grace/tick, untilKilled/tick, remote.Quote(known.Program))
		}
		text.WriteString("finish_wave\n")
	}
	return text.String() + "[ \"$failed\" = 0 ]\n"
}

func (m *hostManager) service(name string) plan.Service {
	index := slices.IndexFunc(m.host.Services, func(s plan.Service) bool { return s.Name == name })
	if index < 0 {
		return plan.Service{}
	}
	return m.host.Services[index]
}

func (m *hostManager) Build(ctx context.Context) error {
	if m.settings.Build == "" {
		return nil
	}
	return m.run(ctx, "building", m.buildScript(), time.Duration(m.settings.Timeouts.WithDefaults().Build))
}

// unitStopLimit is how long a unit of DevStack may take to stop where we may not kill its processes.
const unitStopLimit = 5 * time.Minute

func (m *hostManager) Restart(ctx context.Context, names, hurried []string) error {
	if len(names) == 0 {
		return nil
	}
	timeouts := m.settings.Timeouts.WithDefaults()
	limit := max(time.Duration(timeouts.Stop), unitStopLimit) + time.Duration(timeouts.Start)
	return m.run(ctx, "restarting", m.restartScript([][]string{names}, hurried), limit)
}

func (m *hostManager) run(ctx context.Context, doing, script string, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err := m.host.Remote.Output(limited, remote.Command{Script: script, Root: true})
	switch {
	case err == nil:
		return nil
	case limited.Err() != nil && ctx.Err() == nil:
		return fmt.Errorf("%s took more than %s; see services.timeouts", doing, limit)
	default:
		return fmt.Errorf("%s: %w", doing, err)
	}
}
