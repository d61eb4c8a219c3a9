package campaign

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// HTTPStep is one request. Its URL, headers, body and expected texts can hold {name}.
type HTTPStep struct {
	Name string `json:"name"`
	// Method is GET when unset, or POST if there is a body.
	Method string `json:"method,omitempty"`
	URL    string `json:"url"`
	// Headers keep ${NAME}, which the worker fills in from its own environment.
	Headers map[string]string `json:"headers,omitempty"`
	// Body is sent as JSON if it starts with { or [ and no header gives its Content-Type.
	Body   string     `json:"body,omitempty"`
	Expect HTTPExpect `json:"expect,omitzero"`
	// Poll repeats the request at this interval until the answer is as expected. Unset means one request.
	Poll Duration `json:"poll,omitempty"`
	// Save names values for later steps, each by its path in the JSON answer.
	Save map[string]string `json:"save,omitempty"`
}

// HTTPExpect describes a right answer.
type HTTPExpect struct {
	// Status is the status code. Unset means any from 200 to 299.
	Status int `json:"status,omitempty"`
	// Contains is text that the body must have.
	Contains string `json:"contains,omitempty"`
	// JSON maps a path in the answer, such as items.0.name, to its value.
	JSON map[string]string `json:"json,omitempty"`
}

// BuiltInValues names the values that every step has.
var BuiltInValues = []string{"campaign", "run", "target", "experiment", "client", "pass", "unique"}

// Placeholder matches {name}, the environment reference ${NAME}, and {{name}}, which stands for the text {name}.
var Placeholder = regexp.MustCompile(`\{\{\w+\}\}|\$?\{[A-Za-z_]\w*\}`)

var (
	urlOriginPattern = regexp.MustCompile(`^([^/?#]*://)?[^/?#]*`)
	httpTokenPattern = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

// Uses returns the names of the values that the step needs.
func (s HTTPStep) Uses() []string {
	texts := slices.Concat([]string{s.URL, s.Body, s.Expect.Contains},
		slices.Collect(maps.Values(s.Headers)), slices.Collect(maps.Values(s.Expect.JSON)))
	var names []string
	for _, match := range Placeholder.FindAllString(strings.Join(texts, "\n"), -1) {
		if name := match[1 : len(match)-1]; variableNamePattern.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ProblemsOn lists what keeps the workload from running on a target.
func (w Workload) ProblemsOn(target Target) []Problem {
	var problems workloadProblems
	known := slices.AppendSeq(slices.Clone(BuiltInValues), maps.Keys(target.Vars))
	var saved []string
	for i, step := range w.HTTP {
		for _, name := range step.Uses() {
			if !slices.Contains(known, name) && !slices.Contains(saved, name) {
				problems.add(fmt.Sprintf("http[%d]", i),
					"{%s} is not among the vars of target %s, and no earlier step saves it; write {{%s}} for the text itself",
					name, target.Name, name)
			}
		}
		for _, name := range (HTTPStep{URL: urlOriginPattern.FindString(step.URL)}).Uses() {
			if slices.Contains(saved, name) {
				problems.add(fmt.Sprintf("http[%d].url", i),
					"{%s} comes from an answer, so it may stand in the path or query but not choose the host", name)
			}
		}
		saved = slices.AppendSeq(saved, maps.Keys(step.Save))
	}
	return problems
}

func (s HTTPStep) check(path string, problems *workloadProblems) {
	if cause := stepURLProblem(s.URL); cause != "" {
		problems.add(path+".url", "%s", cause)
	}
	if s.Method != "" && !httpTokenPattern.MatchString(s.Method) {
		problems.add(path+".method", "%q is not a method such as GET or POST", s.Method)
	}
	if status := s.Expect.Status; status != 0 && (status < 100 || status > 599) {
		problems.add(path+".expect.status", "%d is not an HTTP status code", status)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if !httpTokenPattern.MatchString(name) || strings.ContainsAny(s.Headers[name], "\r\n\x00") {
			problems.add(path+".headers."+name, "a header is a name without spaces and a value on one line")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Save)) {
		switch {
		case !variableNamePattern.MatchString(name):
			problems.add(path+".save."+name, "a value's name is made of letters, digits and _")
		case slices.Contains(BuiltInValues, name):
			problems.add(path+".save."+name, "{%s} is built in; choose another name", name)
		case s.Save[name] == "":
			problems.add(path+".save."+name, "needs a path in the JSON answer, such as id")
		}
	}
}

func stepURLProblem(text string) string {
	if text == "" {
		return "is required"
	}
	if at := Placeholder.FindStringIndex(text); at != nil && at[0] == 0 {
		return "" // The address comes from a value.
	}
	parsed, err := url.Parse(Placeholder.ReplaceAllString(text, "1"))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "must be an address such as http://shop.test:8080/items"
	}
	if _, has := parsed.User.Password(); has {
		return "holds a password, which would be stored; use a header such as Authorization: ${SHOP_AUTH}"
	}
	return ""
}
