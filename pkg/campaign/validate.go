package campaign

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"cimut/pkg/remote"
	"cimut/pkg/secret"
)

const (
	maxRuns     = 10_000
	minDeadline = time.Second
)

// Values lists the policies.
func (RestartPolicy) Values() []string {
	return []string{string(RestartAuto), string(RestartAffected), string(RestartAll), string(RestartReboot)}
}

// Values lists the orders.
func (Order) Values() []string {
	return []string{string(OrderListed), string(OrderNovel), string(OrderShuffle)}
}

// settingChecks gathers the problems of settings that were read.
type settingChecks []Problem

func (s *settingChecks) require(ok bool, path, format string, args ...any) {
	if !ok {
		*s = append(*s, Problem{path, fmt.Sprintf(format, args...)})
	}
}

func (s *settingChecks) oneOf(path, value string, values []string) {
	s.require(slices.Contains(values, value), path, "unknown value %q%s", value, Suggest(value, values))
}

func (s *settingChecks) name(path, name string) {
	s.require(name != "" && name == SafeName(name), path,
		"%q is not a name: use up to %d letters, digits, - and _, starting with a letter or a digit", name, maxNameLength)
}

func (f *File) validate() []Problem {
	var checks settingChecks
	checks.name("name", f.Name)
	checks.oneOf("restart", string(f.Restart), f.Restart.Values())
	checks.oneOf("order", string(f.Order), f.Order.Values())
	checks.require(time.Duration(f.Recovery.Deadline) >= minDeadline, "recovery.deadline", "must be at least %v", minDeadline)
	for i, pattern := range f.Mask {
		_, err := secret.Compile([]string{pattern})
		checks.require(err == nil, itemPath("mask", i), "%v", err)
	}
	checks.targets(f.Targets)
	checks.headers(f.Workload.HTTP)
	checks.sourcePaths(&f.Campaign)
	for _, target := range f.Targets {
		checks = append(checks, f.Workload.ProblemsOn(target)...)
	}
	if f.Scan != nil {
		checks = append(checks, f.Scan.validate()...)
	}
	return slices.Concat(checks, f.Services.validate(), f.Workload.validate(), f.Logs.validate())
}

// validateCounts runs before defaults are set, while a 0 that was written can be told from a setting left out.
func (f *File) validateCounts() []Problem {
	var checks settingChecks
	for path, count := range map[string]int{
		"repeats": f.Repeats, "fault_free.runs": f.FaultFree.Runs, "fault_free.every": f.FaultFree.Every, "recovery.attempts": f.Recovery.Attempts,
	} {
		checks.require(!f.settings.isSet(path) || count >= 1 && count <= maxRuns, path, "must be from 1 to %d", maxRuns)
	}
	return checks
}

var (
	hostNamePattern     = regexp.MustCompile(`^[\w:][\w.:%-]*$`)
	variableNamePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func (s *settingChecks) targets(targets []Target) {
	s.require(len(targets) > 0, "targets", "give at least one target, with the hosts to reach over SSH")
	names := map[string]bool{}
	logins := map[[3]string]string{}
	for i, target := range targets {
		at := itemPath("targets", i)
		s.require(len(target.Hosts) > 0, at+".hosts", "give at least one host")
		if target.Name != "" {
			s.name(at+".name", target.Name)
			s.require(!names[target.Name], at+".name", "another target is named %q", target.Name)
		}
		names[target.Name] = true
		for _, name := range slices.Sorted(maps.Keys(target.Vars)) {
			s.require(variableNamePattern.MatchString(name), at+".vars."+name, "a variable's name has only letters, digits and _")
		}
		hosts := map[string]bool{}
		for j, host := range target.Hosts {
			at := itemPath(at+".hosts", j)
			if !s.login(at, host.Config) {
				continue
			}
			s.require(hostNamePattern.MatchString(host.Name), at+".name", "%q is not a host's name: use letters, digits and . : - _", host.Name)
			s.require(!hosts[host.Name], at+".name", "another host of this target is named %q: give each a name", host.Name)
			s.require(host.StateDir == "" || path.IsAbs(host.StateDir), at+".state_dir", "must be an absolute path on the host")
			login := [3]string{host.SSH, host.SSHConfig, host.StateDir}
			s.require(logins[login] == "", at+".ssh", "this host is also %s: one host can run only one experiment at a time", logins[login])
			hosts[host.Name], logins[login] = true, at
		}
	}
}

func (s *settingChecks) login(at string, config remote.Config) bool {
	before := len(*s)
	user := config.SSH[:max(0, strings.LastIndex(config.SSH, "@"))]
	s.require(HostPart(config.SSH) != "" && !strings.ContainsAny(config.SSH, " /"), at+".ssh", "give [user@]host[:port], or an alias of your ssh_config")
	s.require(!strings.Contains(user, ":") || strings.Contains(user, "/"), at+".ssh", "a campaign holds no passwords, so use password_file or password_env")
	s.require(config.PasswordEnv == "" || variableNamePattern.MatchString(config.PasswordEnv), at+".password_env", "give the name of a variable, not its value")
	s.require(config.PasswordEnv == "" || config.PasswordFile == "", at+".password_env", "give either password_env or password_file")
	return len(*s) == before
}

// headers refuses a secret that is written out. One that comes from ${NAME} or from an earlier step's {name} is a reference.
func (s *settingChecks) headers(steps []HTTPStep) {
	for i, step := range steps {
		for name, value := range step.Headers {
			s.require(strings.Contains(value, "{") || !holdsSecret(name+"="+value), itemPath("workload.http", i)+".headers."+name,
				"settings are stored with the results, so put this secret in a variable and write ${NAME} here")
		}
	}
}

func (s *settingChecks) sourcePaths(c *Campaign) {
	modules := slices.Sorted(maps.Keys(c.Services.Modules))
	for _, module := range slices.Sorted(maps.Keys(c.SourceRoot)) {
		at := strings.TrimSuffix("source_root."+module, ".")
		s.require(path.IsAbs(c.SourceRoot[module]), at, "must be an absolute path on the hosts")
		s.require(module == "" || slices.Contains(modules, module), at, "services.modules has no module %q%s", module, Suggest(module, modules))
	}
	for key, patterns := range map[string][]string{"allow": c.Allow, "deny": c.Deny} {
		for i, pattern := range patterns {
			s.require(pattern != "" && doublestar.ValidatePattern(pattern), itemPath(key, i), "%q is not a glob pattern", pattern)
		}
	}
}

// unknownFaultHosts finds faults that some target could not run, because it lacks a host that they name.
func (f *File) unknownFaultHosts() Problems {
	var problems Problems
	for _, target := range f.Targets {
		var names []string
		for _, host := range target.Hosts {
			names = append(names, host.Name)
		}
		for _, listed := range f.Faults {
			for _, name := range listed.Hosts {
				if !slices.Contains(names, name) && !slices.Contains(names, "") {
					problems.add(f.FaultPlace(listed.ID), FaultPath(listed.ID), "target %s has no host named %q%s", target.Name, name, Suggest(name, names))
				}
			}
		}
	}
	return problems
}
