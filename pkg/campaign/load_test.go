package campaign

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const smallCampaign = `targets:
  - hosts:
      - ssh: me@box.test:2222
services:
  modules: {shop: [api]}
workload:
  command: [{name: smoke, run: "echo ${KEPT}"}]
`

func saveFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadSetsDefaultsAndReadsIncludes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd [dir]")
	saveFile(t, dir, "faults/b.csv", "id,file,original,mutated\nb,x.py,1,2\n")
	saveFile(t, dir, "faults/a.yaml", "faults:\n\n  - {id: 007, file: x.py, original: 1.10, mutated: no, operator: null}\n")
	file, err := Load(saveFile(t, dir, "my shop.yaml", smallCampaign+"source_root: /srv\ninclude: [faults/*, faults/a.yaml]\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(file.Name, file.Targets[0].Name, file.Targets[0].Hosts[0].Name, file.Restart, file.Order, file.Repeats,
		file.FaultFree, file.Recovery.Attempts, time.Duration(file.Recovery.Deadline), file.SourceRoot)
	if want := "my-shop box-test box.test auto listed 1 {3 20} 3 5m0s map[:/srv]\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if f := file.Faults[0]; len(file.Faults) != 2 || f.ID != "007" || f.Original != "1.10" || f.Mutated != "no" || f.Operator != "" {
		t.Errorf("faults: %+v", file.Faults)
	}
	if got, want := file.FaultPlace("007"), (Place{filepath.Join(dir, "faults/a.yaml"), 3}); got != want {
		t.Errorf("the fault is at %v, want %v", got, want)
	}
}

func TestVariablesAreFilledInSettingsOnly(t *testing.T) {
	t.Setenv("BOX", "box.test")
	t.Setenv("HOME", "/home/me")
	t.Setenv("API_TOKEN", "not for the plan")
	dir := t.TempDir()
	file, err := Load(saveFile(t, dir, "c.yaml", `
x-login: &login {identity_file: ~/key, known_hosts: known, sudo: false}
targets: [{hosts: [{<<: *login, ssh: "${BOX}", sudo: yes}]}]
repeats: ${REPEATS:-4}
services: {manager: command, modules: {shop: api}, commands: {restart: "${X} {service}", pid: "${X} {service}"}}
hooks: {before: "${X}"}
recovery: {reset: "${X}"}
workload:
  http: [{name: a, url: "http://${BOX}/", headers: {X-Auth-Token: "${API_TOKEN}"}}]
faults: [{id: a, file: /a, original: "${X}", mutated: ""}]
`))
	if err != nil {
		t.Fatal(err)
	}
	host, step := file.Targets[0].Hosts[0], file.Workload.HTTP[0]
	got := fmt.Sprintln(host.SSH, host.IdentityFile, host.KnownHosts, host.Sudo, file.Repeats, step.URL, step.Headers,
		file.Services.Commands.Restart, file.Hooks.Before, file.Recovery.Reset, file.Faults[0].Original)
	want := "box.test /home/me/key " + dir + "/known true 4 http://box.test/ map[X-Auth-Token:${API_TOKEN}] ${X} {service} ${X} ${X} ${X}\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestLoadListsEveryProblemWithItsLine(t *testing.T) {
	t.Setenv("DB", "http://u:hunter22@db/")
	t.Setenv("MY_PASSWORD", "hunter22")
	_, err := Load(saveFile(t, t.TempDir(), "c.yaml", `name: a.b
targets:
  - vars: {a: "${DB}", b: "${MY_PASSWORD}"}
    hosts:
      - {ssh: "${NO_SUCH_HOST}", password: hunter22}
repaets: 2
repeats: 0
restart: rebot
recovery: {deadline: 5}
include: [none/*.yaml]
name: again
services: {modules: {shop: [api]}}
workload: {http: [{name: a, url: "http://a/", headers: {Authorization: Bearer hunter22}}]}
faults:
  - {id: a, file: x, original: a, mutated: b, expect: [no-efect]}
  - {id: a, file: x, original: a, mutated: ~}
  - {id: c, file: x, original: a, mutated: !b c}
`))
	wants := []string{
		`:1: name: "a.b" is not a name`, ":3: targets[0].vars.a: this would hold a password", ":3: targets[0].vars.b: ${MY_PASSWORD} would put a secret",
		":5: targets[0].hosts[0].ssh: the variable NO_SUCH_HOST is not set", "use password_file", `:6: unknown key "repaets"; did you mean "repeats"?`,
		":7: repeats: must be from 1", `:8: restart: unknown value "rebot"; did you mean "reboot"?`, ":9: recovery.deadline: \"5\" is not a duration",
		":13: workload.http[0].headers.Authorization: settings are stored",
		":10: include[0]: no file matches", `:11: the key "name" is already given on line 1`, `:15: fault "a": expect`,
		`:16: fault "a": mutated is missing`, `:16: fault "a": this id is already used at`, ":17: faults[2].mutated: YAML reads !b as a tag",
	}
	problems, _ := errors.AsType[Problems](err)
	if len(problems) != len(wants) || strings.Contains(err.Error(), "hunter22") {
		t.Fatalf("want %d problems and no password, got %v", len(wants), err)
	}
	for _, want := range wants {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

func TestLoadRefusesFilesPastTheLimits(t *testing.T) {
	aliases := "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("x-%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for want, text := range map[string]string{
		"aliases expand":          aliases,
		"deeper than the limit":   "a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100),
		"limit of 32 levels":      "a: &a [*a]",
		"larger than":             strings.Repeat(" ", MaxFileSize+1),
		"second YAML document":    "a: 1\n---\nb: 2\n",
		"nested deeper":           strings.Repeat("[", 20_000),
		"more lines and commas":   strings.Repeat("- [x, y]\n", maxSeparators/2+1),
		"line 1 has a no-break":   "a:\u00a0b\nc: d\n",
		"remove the lines of ```": "```yaml\na: b\n```\n",
		":2: not valid YAML":      "a:\n\tb: 1\n",
		":2: this line is not":    "a: 1\nb: \xe9\n",
		"is empty":                "# nothing\n",
	} {
		if _, err := Load(saveFile(t, t.TempDir(), "c.yaml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePapersCampaignLoads(t *testing.T) {
	for _, name := range []string{"OS_CLOUD", "LAB_USER", "LAB_HOST", "LAB_KEY", "LAB_KNOWN_HOSTS"} {
		t.Setenv(name, "lab")
	}
	file, err := Load("../../examples/paper/campaign.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if experiments := len(file.Faults) * file.Repeats; experiments != 62 {
		t.Errorf("%d experiments, want 62", experiments)
	}
}
