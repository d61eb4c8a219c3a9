package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"cimut/pkg/verdict"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
}

func writeJUnit(w io.Writer, r *Report) error {
	suite := junitSuite{Name: r.Campaign, Time: decimal(&r.Summary.Seconds)}
	for i := range r.Faults {
		f := &r.Faults[i]
		for j := range f.Entries {
			suite.add(f, &f.Entries[j])
		}
		if len(f.Entries) == 0 {
			suite.Skipped++
			suite.Cases = append(suite.Cases, junitCase{Name: f.ID + " #1", Class: f.File, Skipped: &junitNote{Message: "The fault has not run."}})
		}
	}
	suite.Tests = len(suite.Cases)
	content, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, content)
	return err
}

// add fails a case whose verdict is unexpected or, where nothing is expected, harmful.
func (s *junitSuite) add(f *Fault, e *Entry) {
	lines := []string{string(e.Verdict) + ": " + e.Reason}
	for _, flag := range e.Flags {
		lines = append(lines, string(flag)+": "+e.FlagReasons[flag])
	}
	c := junitCase{
		Name: fmt.Sprintf("%s #%d", e.Fault, e.Repeat), Class: e.File, Time: decimal(&e.Seconds),
		Output: strings.Join(append(lines, f.Diff), "\n"),
	}
	note := &junitNote{Type: string(e.Verdict), Message: e.Reason}
	switch {
	case !e.Conclusive():
		c.Error = note
		s.Errors++
	case e.Unexpected || len(f.Expect) == 0 && e.Verdict.Harmful():
		c.Failure = note
		s.Failures++
	case len(f.Expect) == 0 && e.Verdict == verdict.NotActivated:
		c.Skipped = &junitNote{Message: e.Reason}
		s.Skipped++
	}
	s.Cases = append(s.Cases, c)
}
