package web

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/secret"
	"cimut/services/workload/internal/step"
)

// An escaper makes a value safe at the place that follows the text before.
type escaper func(before, value string) string

// fill replaces each {name}, and each ${NAME} that is in secrets. A value is never searched for placeholders itself.
func fill(template string, values step.Values, secrets map[string]string, escape escaper) string {
	var filled strings.Builder
	done := 0
	for _, at := range campaign.Placeholder.FindAllStringIndex(template, -1) {
		filled.WriteString(template[done:at[0]])
		match := template[at[0]:at[1]]
		inner := match[1 : len(match)-1]
		switch resolved, known := secrets[match]; {
		case known:
			filled.WriteString(resolved)
		case match[0] == '$':
			filled.WriteString(match)
		case inner[0] == '{':
			filled.WriteString(inner)
		default:
			filled.WriteString(escape(filled.String(), values[inner]))
		}
		done = at[1]
	}
	return filled.String() + template[done:]
}

// resolveSecrets looks up each ${NAME} of the steps' headers in this process's environment.
func resolveSecrets(steps []campaign.HTTPStep) (map[string]string, error) {
	secrets := map[string]string{}
	for i, settings := range steps {
		for header, text := range settings.Headers {
			for _, match := range campaign.Placeholder.FindAllString(text, -1) {
				if match[0] != '$' {
					continue
				}
				name := match[2 : len(match)-1]
				value := strings.TrimSpace(os.Getenv(name))
				if value == "" || inHeader("", value) != value {
					return nil, fmt.Errorf("%w: workload.http[%d].headers.%s: the worker's environment must have %s, as one line",
						step.ErrSettings, i, header, name)
				}
				secret.Register(value)
				secrets[match] = value
			}
		}
	}
	return secrets, nil
}

func verbatim(_, value string) string { return value }

func inForm(_, value string) string { return url.QueryEscape(value) }

// inURL leaves a value as it is up to the end of the host, where only a target's vars are allowed.
func inURL(before, value string) string {
	_, rest, _ := strings.Cut(before, "://")
	switch {
	case strings.ContainsAny(rest, "?#"):
		return url.QueryEscape(value)
	case strings.Contains(rest, "/") && strings.Trim(value, ".") == "":
		return strings.ReplaceAll(value, ".", "%2E")
	case strings.Contains(rest, "/"):
		return url.PathEscape(value)
	}
	return value
}

func inHeader(_, value string) string {
	var escaped strings.Builder
	for _, b := range []byte(value) {
		if b < ' ' || b == 0x7f {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// inJSON makes exactly one JSON value, or part of a string where it stands between quotes.
func inJSON(before, value string) string {
	quoted, _ := json.Marshal(value)
	inString := false
	for i := 0; i < len(before); i++ {
		switch before[i] {
		case '\\':
			i++
		case '"':
			inString = !inString
		}
	}
	switch {
	case inString:
		return string(quoted[1 : len(quoted)-1])
	case json.Valid([]byte(value)):
		return value
	}
	return string(quoted)
}
