package campaign

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const logServicePlaceholder = "{service}"

// Logs says where services write their logs, besides the systemd journal.
type Logs struct {
	// Files are paths on the host, in which {service} is replaced.
	Files []string `json:"files,omitempty"`
	// Services maps a service to log files that are not named after it.
	Services map[string][]string `json:"services,omitempty"`
}

// FilesOf returns the log files of one service.
func (l Logs) FilesOf(service string) []string {
	files := slices.Concat(l.Files, l.Services[service], l.Services[strings.TrimSuffix(service, ".service")])
	for i, file := range files {
		files[i] = strings.ReplaceAll(file, logServicePlaceholder, service)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (l Logs) validate() []Problem {
	var problems []Problem
	check := func(setting string, files []string, shared bool) {
		for i, file := range files {
			var cause string
			switch {
			case !path.IsAbs(file) || strings.ContainsAny(file, "\n\x00"):
				cause = "is not an absolute path on the host"
			case strings.ContainsAny(file, "*?"):
				cause = "is a pattern; name each file"
			case shared && !strings.Contains(file, logServicePlaceholder):
				cause = "has no {service}; list a file of one service under logs.services"
			default:
				continue
			}
			problems = append(problems, Problem{Path: fmt.Sprintf("%s[%d]", setting, i), Cause: fmt.Sprintf("%q %s", file, cause)})
		}
	}
	check("logs.files", l.Files, true)
	for _, service := range slices.Sorted(maps.Keys(l.Services)) {
		check("logs.services."+service, l.Services[service], false)
	}
	return problems
}
