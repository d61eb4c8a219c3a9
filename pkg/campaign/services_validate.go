package campaign

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// serviceNameSyntax is what systemd allows in a unit's name, plus the signs of a pattern.
var serviceNameSyntax = regexp.MustCompile(`^[\w@*?\[][\w@*?\[\]:.\\^-]{0,200}$`)

func (s Services) validate() []Problem {
	return slices.Concat(s.validateManager(), s.validateModules(), s.validateReady(), s.validateAfter())
}

func (s Services) validateManager() (problems []Problem) {
	if s.Manager != "" {
		var checks settingChecks
		if checks.oneOf("services.manager", string(s.Manager), s.Manager.Values()); len(checks) > 0 {
			return checks
		}
	}
	for _, command := range []struct{ key, text string }{{"restart", s.Commands.Restart}, {"pid", s.Commands.PID}} {
		at := "services.commands." + command.key
		switch {
		case s.Manager != ManagerCommand && command.text != "":
			problems = append(problems, Problem{Path: at, Cause: "is used only with manager: command"})
		case s.Manager == ManagerCommand && strings.TrimSpace(command.text) == "":
			problems = append(problems, Problem{Path: at, Cause: "is needed with manager: command"})
		case s.Manager == ManagerCommand && len(s.patterns()) > 1 && !strings.Contains(command.text, "{service}"):
			problems = append(problems, Problem{Path: at, Cause: "must contain {service}, since it runs once for each service"})
		}
	}
	return problems
}

func (s Services) validateModules() (problems []Problem) {
	if len(s.Modules) == 0 {
		return []Problem{{Path: "services.modules", Cause: "must name at least one module and its services"}}
	}
	owners := map[string]string{}
	for _, module := range slices.Sorted(maps.Keys(s.Modules)) {
		if len(s.Modules[module]) == 0 {
			problems = append(problems, Problem{Path: "services.modules." + module, Cause: "lists no service"})
		}
		for i, name := range s.Modules[module] {
			cause := s.badName(name)
			if owner, taken := owners[name]; taken {
				cause = fmt.Sprintf("%q is already listed in module %s", name, owner)
			}
			owners[name] = module
			if cause != "" {
				problems = append(problems, Problem{Path: fmt.Sprintf("services.modules.%s[%d]", module, i), Cause: cause})
			}
		}
	}
	return problems
}

func (s Services) badName(name string) string {
	if _, err := path.Match(name, ""); err != nil || !serviceNameSyntax.MatchString(name) {
		return fmt.Sprintf("%q is not a service's name or a pattern such as devstack@n-*", name)
	}
	if s.Manager == ManagerCommand && strings.ContainsAny(name, `*?[\`) {
		return fmt.Sprintf("%q is a pattern, but manager: command needs each service's name", name)
	}
	return ""
}

func (s Services) validateReady() (problems []Problem) {
	for _, name := range slices.Sorted(maps.Keys(s.Ready)) {
		for _, cause := range []string{s.unwatched(name), s.Ready[name].problem()} {
			if cause != "" {
				problems = append(problems, Problem{Path: "services.ready." + name, Cause: cause})
			}
		}
	}
	return problems
}

func (c ReadyCheck) problem() string {
	if !slices.Contains([]ReadyCheck{{URL: c.URL}, {Port: c.Port}, {Command: c.Command}}, c) || c == (ReadyCheck{}) {
		return "needs exactly one of url, port and command"
	}
	if c.Port < 0 || c.Port > 65535 {
		return fmt.Sprintf("port %d is not between 1 and 65535", c.Port)
	}
	if c.URL == "" {
		return ""
	}
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return "url must start with http:// or https:// and name a host"
	}
	if address.User != nil {
		return "url must not hold a login; use a command that reads it on the host"
	}
	return ""
}

func (s Services) validateAfter() (problems []Problem) {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(s.After)) {
		for _, named := range append([]string{name}, s.After[name]...) {
			all = append(all, named)
			if cause := s.unwatched(named); cause != "" {
				problems = append(problems, Problem{Path: "services.after." + name, Cause: cause})
			}
		}
	}
	if _, circular := s.order(all); len(circular) > 0 {
		problems = append(problems, Problem{Path: "services.after", Cause: "has a circle among " + strings.Join(circular, ", ")})
	}
	return problems
}

// unwatched says so if a name or pattern can stand for none of the modules' services.
func (s Services) unwatched(name string) string {
	for _, pattern := range s.patterns() {
		if MatchesService(pattern, strings.TrimSuffix(name, ".service")) || MatchesService(name, strings.TrimSuffix(pattern, ".service")) {
			return ""
		}
	}
	return fmt.Sprintf("%q is not among the services of services.modules", name)
}

func (s Services) patterns() []string {
	return slices.Concat(slices.Collect(maps.Values(s.Modules))...)
}
