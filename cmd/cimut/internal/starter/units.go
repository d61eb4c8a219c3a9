package starter

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"cimut/pkg/container"
	"cimut/pkg/remote"
)

// unit is a running service with a process that is Python, or embeds it.
type unit struct {
	name, dir  string
	pythonPath []string
	argv       []string
	// container is nil for a service of systemd.
	container *container.Container
	// pids holds the processes of a container.
	pids []string
}

// describeFunction prints a line for a process of Python: name, working directory, PYTHONPATH and arguments, apart by tabs.
const describeFunction = `describe() { # NAME PID
  proc=/proc/$2
  grep -qs -e /python -e libpython -e uwsgi -e gunicorn "$proc/maps" "$proc/cmdline" || return 0
  printf '%s\t%s\t%s\t%s\n' "$1" "$(readlink "$proc/cwd")" \
    "$(tr '\0' '\n' <"$proc/environ" | sed -n 's/^PYTHONPATH=//p')" "$(tr '\0\n' '\t ' <"$proc/cmdline")"
} 2>/dev/null
`

const systemdScript = `[ -d /run/systemd/system ] || exit 0
units=$(systemctl list-units --type=service --state=running --plain --no-legend) || exit
printf '%s\n' "$units" | while read -r unit _; do
  describe "${unit%.service}" "$(systemctl show -p MainPID --value -- "$unit" 2>/dev/null)"
done`

// describe runs a script that calls describeFunction.
func describe(ctx context.Context, client *remote.Client, script string, args ...string) ([]unit, error) {
	output, err := client.Output(ctx, remote.Command{Script: describeFunction + script, Args: args, Root: true})
	if err != nil {
		return nil, fmt.Errorf("list the host's services: %w", err)
	}
	var units []unit
	for line := range strings.Lines(string(output)) {
		if fields := strings.Split(strings.TrimRight(line, "\t\n"), "\t"); len(fields) > 3 {
			units = append(units, unit{name: fields[0], dir: fields[1], pythonPath: strings.Split(fields[2], ":"), argv: fields[3:]})
		}
	}
	return units, nil
}

var (
	projects = []string{
		"nova", "neutron", "cinder", "glance", "keystone", "placement", "heat", "swift", "ironic",
		"octavia", "barbican", "manila", "designate", "magnum", "trove", "ceilometer", "aodh",
	}
	devStackPrefixes = map[string]string{
		"n": "nova", "q": "neutron", "c": "cinder", "g": "glance", "h": "heat", "s": "swift", "ir": "ironic", "o": "octavia", "m": "manila",
	}
	// systemUnits are written in Python but belong to the operating system. Nobody means to restart them.
	systemUnits = regexp.MustCompile(`^(unattended-upgrades|networkd-dispatcher|firewalld|tuned|fail2ban|cloud-.*|wa(linux)?agent|salt-.*|supervisord?|rhsm.*|devstack@dstat)$`)
	// applicationArgument is a WSGI or ASGI application, as in shop.wsgi:app.
	applicationArgument = regexp.MustCompile(`^([A-Za-z_]\w*)[\w.]*:[A-Za-z_][\w.]*(\(.*\))?$`)
)

// project returns the OpenStack project that the unit's name tells, or "".
func (u unit) project() string {
	name, devStack := strings.CutPrefix(u.name, "devstack@")
	first, _, _ := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(name, "_", "-"), "openstack-"), "-")
	if slices.Contains(projects, first) {
		return first
	}
	if devStack {
		return devStackPrefixes[first]
	}
	return ""
}

// code returns the top-level package that the unit runs, or else its script.
func (u unit) code() (pkg, script string) {
	if project := u.project(); project != "" {
		return project, ""
	}
	for _, argument := range u.argv {
		if match := applicationArgument.FindStringSubmatch(argument); match != nil && !strings.HasPrefix(argument, "unix:") {
			return match[1], ""
		}
	}
	for i, argument := range u.argv {
		switch {
		case i > 0 && slices.Contains([]string{"-m", "-A", "--module"}, u.argv[i-1]):
			pkg, _, _ = strings.Cut(argument, ".")
		case strings.HasSuffix(argument, ".py"):
			return "", u.absolute(argument)
		case i == 1 && !strings.HasPrefix(argument, "-"):
			pkg, _, _ = strings.Cut(path.Base(argument), "-")
		}
	}
	return pkg, ""
}

func (u unit) absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(u.dir, name)
}

// searchPath returns where the unit's Python may find a package, likeliest first, as globs. It is worked out
// and not asked of that Python, which would run the service's code with our rights.
func (u unit) searchPath(pkg string) []string {
	var dirs []string
	for i, argument := range u.argv[1:] {
		if slices.Contains([]string{"--chdir", "--pythonpath", "--app-dir"}, u.argv[i]) {
			dirs = append(dirs, u.absolute(argument))
		}
	}
	for _, dir := range u.pythonPath {
		dirs = append(dirs, u.absolute(dir))
	}
	if strings.HasPrefix(u.name, "devstack@") {
		dirs = append(dirs, "/opt/stack/"+pkg)
	}
	if u.container != nil {
		// Kolla's APIs run under Apache, whose arguments do not tell where Python is.
		dirs = append(dirs, "/var/lib/kolla/venv/lib*/python3*/site-packages")
	}
	return append(dirs, path.Dir(path.Dir(u.argv[0]))+"/lib*/python3*/site-packages",
		"/usr/local/lib/python3*/*-packages", "/usr/lib*/python3*/*-packages")
}

// rootScript prints the real directory that holds the package $1, from the first of the globs that has it.
const rootScript = `package=$1; shift; IFS=
for glob; do for dir in $glob; do
  if [ -f "$dir/$package/__init__.py" ]; then dirname "$(readlink -f "$dir/$package")"; exit; fi
  if [ -f "$dir/$package.py" ]; then readlink -f "$dir"; exit; fi
done; done`

// source returns the unit's module and the directory that holds its code, which is "" if it was not found.
func (u unit) source(ctx context.Context, client *remote.Client) (module, root string, err error) {
	pkg, script := u.code()
	if script != "" {
		return path.Base(path.Dir(script)), path.Dir(script), nil
	}
	if pkg == "" {
		return u.name, "", nil
	}
	var files container.Files = client
	if u.container != nil {
		files = u.container
	}
	output, err := files.Output(ctx, remote.Command{Script: rootScript, Args: append([]string{pkg}, u.searchPath(pkg)...), Root: true})
	return pkg, strings.TrimSpace(string(output)), err
}
