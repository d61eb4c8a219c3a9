package logs

import (
	"regexp"
	"strings"
	"time"
)

const (
	levelWarning = "warning"
	levelError   = "error"
	// levelQuiet is any level below a warning.
	levelQuiet = "quiet"

	tracebackStart = "Traceback (most recent call last):"
	// headerBytes is how far into a line its level is looked for.
	headerBytes = 120
)

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// A level is a word in capitals, or in any case when it is bracketed or is the value of "level".
	levelWord = regexp.MustCompile(`(?:^|[ |:\[])(` + levelNames + `)(?:[ |:\]]|$)|(?i:(?:\[(?:\w+:)?|level"?[=:] ?"?)(` + levelNames + `)\b)`)
	// bareError matches the trouble that uWSGI and Python report without a level.
	bareError = regexp.MustCompile(`no app loaded|no python application found|unable to load app|^DAMN ! worker|^!!! uWSGI process|^Fatal Python error|^panic: |^(?:Syntax|Indentation|Tab)Error: `)
	// osloContext follows the logger's name on the first line of an entry, but not on those of its traceback.
	osloContext  = regexp.MustCompile(`^\[(?:-|[^\]]*req-[^\]]*|None [^\]]*)\]`)
	osloInstance = regexp.MustCompile(`^\[instance: [^\]]*\] ?`)
)

const levelNames = `TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|CRITICAL|CRIT|FATAL|EMERG`

// line is one line of a log, taken apart.
type line struct {
	// level is empty for a line that names none, whose body is then all of it.
	level string
	// stamp precedes the level, and logger is the word after it.
	stamp, logger, body string
}

func parseLine(text string) line {
	found := levelWord.FindStringSubmatchIndex(text[:min(len(text), headerBytes)])
	if found == nil || indented(text) {
		return line{body: text}
	}
	start, end := max(found[2], found[4]), max(found[3], found[5])
	parsed := line{level: levelQuiet, stamp: text[:start]}
	switch strings.ToUpper(text[start:end]) {
	case "WARNING", "WARN":
		parsed.level = levelWarning
	case "ERROR", "CRITICAL", "CRIT", "FATAL", "EMERG":
		parsed.level = levelError
	}
	parsed.logger, parsed.body, _ = strings.Cut(strings.TrimLeft(text[end:], ` |:]",-`), " ")
	return parsed
}

func indented(text string) bool { return text == "" || text[0] == ' ' || text[0] == '\t' }

// entry is one warning or error, with all its lines.
type entry struct {
	level string
	at    time.Time
	head  line
	lines []string
	// frame is the innermost frame of the last traceback, and exception the line that ends it.
	frame, exception string
	// open says that a traceback has begun and its exception has not come yet.
	open bool
}

// assembler puts one writer's lines together into entries.
type assembler struct {
	emit    func(entry)
	current *entry
}

// add takes the next line. level is what the transport says, for a line that does not say itself.
func (a *assembler) add(text, level string, at time.Time) {
	text = strings.TrimRight(text, "\r\n")
	if strings.Contains(text, "\x1b") {
		text = colour.ReplaceAllString(text, "")
	}
	parsed := parseLine(text)
	if a.current != nil && a.current.extend(text, parsed) {
		return
	}
	a.flush()
	switch {
	case parsed.level != "":
		level = parsed.level
	case strings.HasPrefix(text, tracebackStart), strings.HasPrefix(text, `  File "`), bareError.MatchString(text):
		level = levelError
	case indented(text):
		return
	}
	if level == levelWarning || level == levelError {
		a.current = &entry{level: level, at: at, head: parsed}
		a.current.append(text, parsed.body)
	}
}

func (a *assembler) flush() {
	if a.current != nil {
		a.emit(*a.current)
		a.current = nil
	}
}

// extend adds a line to the entry if it belongs there.
func (e *entry) extend(text string, parsed line) bool {
	prefixed := parsed.level == levelError && parsed.logger == e.head.logger && parsed.stamp == e.head.stamp && !osloContext.MatchString(parsed.body)
	body := text
	if prefixed {
		body = osloInstance.ReplaceAllString(parsed.body, "")
	}
	starts := strings.HasPrefix(body, tracebackStart)
	chained := strings.HasPrefix(body, "During handling of the above exception") || strings.HasPrefix(body, "The above exception was the direct cause")
	switch {
	case prefixed && (starts || e.frame != "" || e.open):
	case starts && (e.exception == "" || e.open):
		e.level = levelError
	case chained && e.exception != "":
		e.lines, e.open = append(e.lines, text), true
		return true
	case indented(text):
	case e.open && (parsed.level == "" || !strings.ContainsAny(parsed.stamp, "0123456789") && strings.Contains(parsed.stamp, ":")):
		// The exception's own message may name a level, as in "BuildError: status is ERROR".
	default:
		return false
	}
	e.append(text, body)
	return true
}

func (e *entry) append(text, body string) {
	e.lines = append(e.lines, text)
	body = osloInstance.ReplaceAllString(body, "")
	switch {
	case strings.HasPrefix(body, tracebackStart):
		e.open = true
	case strings.HasPrefix(body, `  File "`):
		e.frame, e.open = strings.TrimSpace(body), true
	case e.open && !indented(body):
		e.exception, e.open = body, false
	}
}
