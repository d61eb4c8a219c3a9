package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// A value shorter than this would hide ordinary text everywhere, and the gaps would give it away.
	minLength = 4
	// A value shorter than this can occur by chance inside a hash or a word, so it is hidden only on its own.
	distinctLength = 8
)

var (
	registering sync.Mutex
	// registered is replaced whole, so that Mask takes no lock.
	registered atomic.Pointer[[]string]
)

// Register makes Mask hide a value, also in its URL, JSON and base64 encodings, for the rest of the process's life.
// Values of fewer than four bytes are ignored.
func Register(value string) {
	value = strings.TrimSpace(value)
	if len(value) < minLength {
		return
	}
	registering.Lock()
	defer registering.Unlock()
	forms := slices.Clone(registeredForms())
	for _, form := range encodings(value) {
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	registered.Store(&forms)
}

func encodings(value string) []string {
	quoted, _ := json.Marshal(value) // A string always marshals.
	return []string{
		value,
		url.QueryEscape(value),
		url.PathEscape(value),
		strings.ReplaceAll(url.QueryEscape(value), "+", "%20"),
		url.User(value).String(),
		string(quoted[1 : len(quoted)-1]),
		strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)),
	}
}

func registeredForms() []string {
	if forms := registered.Load(); forms != nil {
		return *forms
	}
	return nil
}

func registeredSpans(text string) []span {
	var spans []span
	for _, form := range registeredForms() {
		for start := range occurrences(text, form) {
			end := start + len(form)
			embedded := start > 0 && isAlphanumeric(text[start-1]) || end < len(text) && isAlphanumeric(text[end])
			if len(form) >= distinctLength || !embedded {
				spans = append(spans, span{start, end})
			}
		}
	}
	return spans
}
