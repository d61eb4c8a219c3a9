package journal

import (
	"strconv"
	"strings"
	"time"

	"cimut/pkg/display"
)

// facts are the "key value" lines that the program prints.
type facts []struct{ key, value string }

func parseFacts(output string) facts {
	var said facts
	for line := range strings.SplitSeq(output, "\n") {
		key, value, _ := strings.Cut(line, " ")
		said = append(said, struct{ key, value string }{key, value})
	}
	return said
}

func (f facts) all(key string) []string {
	var values []string
	for _, fact := range f {
		if fact.key == key {
			values = append(values, fact.value)
		}
	}
	return values
}

func (f facts) has(key string) bool { return len(f.all(key)) > 0 }

func (f facts) first(key string) string {
	if values := f.all(key); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (f facts) holder() string { return display.Line(f.first("holder")) }

func (f facts) left() time.Duration {
	seconds, _ := strconv.Atoi(f.first("left"))
	return time.Duration(seconds) * time.Second
}

// open maps the ids of the open mutations to their files.
func (f facts) open() map[string]string {
	paths := map[string]string{}
	for _, entry := range f.all("open") {
		id, path, _ := strings.Cut(entry, " ")
		paths[id] = path
	}
	return paths
}
