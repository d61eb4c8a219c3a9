package verdict

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// quoteLimit bounds, in bytes, what a reason quotes. The record keeps the whole text.
const quoteLimit = 200

func sentence(format string, args ...any) string {
	return strings.TrimRight(fmt.Sprintf(format, args...), ".: ") + "."
}

// brief makes a message fit into a one-line sentence.
func brief(text string) string {
	return strings.Join(strings.Fields(display.Cut(text, quoteLimit)), " ")
}

func joinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), " and ")
}

func name(service evidence.Service) string { return service.Name + " on " + service.Host }

func place(f *plan.Fault) string {
	edit := f.AllEdits()[0]
	if edit.Line == 0 {
		return edit.File
	}
	return fmt.Sprintf("%s:%d", edit.File, edit.Line)
}

var exceptionName = regexp.MustCompile(`\b([A-Z]+[a-z]\w*)(: |$)`)

// exceptionSuffix names the exception that ends the first new traceback, which tells one way of failing from another.
func exceptionSuffix(groups []evidence.LogGroup) string {
	for _, group := range groups {
		if !strings.Contains(group.Example, "Traceback") && !strings.Contains(group.Example, `File "`) {
			continue
		}
		lines := strings.Split(strings.TrimSpace(group.Example), "\n")
		// oslo.log ends a traceback with a line that holds only its prefix.
		for _, line := range slices.Backward(lines[max(0, len(lines)-2):]) {
			if match := exceptionName.FindStringSubmatch(brief(line)); match != nil {
				return " (" + match[1] + ")"
			}
		}
	}
	return ""
}
