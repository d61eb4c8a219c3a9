package secret

import (
	"slices"
	"strings"
)

// tokenShapes are Keystone's Fernet tokens and JSON web tokens, which show what they are by their start.
var tokenShapes = []string{"gAAAAA", "eyJ"}

const minTokenLength = 40

// tokenSpans finds the secrets that can be told by their shape: tokens, private keys and passwords in URLs.
func tokenSpans(text string) []span {
	var spans []span
	for _, prefix := range tokenShapes {
		end := 0
		for start := range occurrences(text, prefix) {
			if start < end {
				continue
			}
			end = runEnd(text, start, func(b byte) bool { return isNameByte(b) || b == '.' || b == '=' || b == '%' })
			if end-start >= minTokenLength {
				spans = append(spans, span{start, end})
			}
		}
	}
	return slices.Concat(spans, privateKeySpans(text), urlPasswordSpans(text))
}

func privateKeySpans(text string) []span {
	const marker = "PRIVATE KEY-----"
	var spans []span
	for at := range occurrences(text, marker) {
		if !strings.Contains(text[max(0, at-len("BEGIN ENCRYPTED ")):at], "BEGIN ") {
			continue
		}
		body, _, _ := strings.Cut(text[at+len(marker):], "-----END")
		spans = append(spans, span{at + len(marker), at + len(marker) + len(body)})
	}
	return spans
}

// InURL reports whether text holds a URL with a password.
func InURL(text string) bool { return len(urlPasswordSpans(text)) > 0 }

func urlPasswordSpans(text string) []span {
	var spans []span
	for at := range occurrences(text, "://") {
		start := at + len("://")
		end := runEnd(text, start, func(b byte) bool { return b > ' ' && b != '/' && b != '"' })
		spans = append(spans, authoritySpans(text[start:end], start, ":", "@")...)
	}
	for at := range occurrences(text, "%3A%2F%2F") {
		start := at + len("%3A%2F%2F")
		authority, _, _ := strings.Cut(text[start:], "%2F")
		end := runEnd(authority, 0, func(b byte) bool { return b > ' ' && b != '&' })
		spans = append(spans, authoritySpans(authority[:end], start, "%3A", "%40")...)
	}
	return spans
}

// authoritySpans finds the passwords of user:password@host, and of oslo.messaging's comma-separated lists of them.
func authoritySpans(authority string, offset int, colon, at string) []span {
	var spans []span
	for {
		first := strings.Index(authority, at)
		if first < 0 {
			return spans
		}
		entry := authority
		if comma := strings.IndexByte(authority[first:], ','); comma >= 0 {
			entry = authority[:first+comma]
		}
		credentials := entry[:strings.LastIndex(entry, at)]
		if _, password, _ := strings.Cut(credentials, colon); password != "" {
			spans = append(spans, span{offset + len(credentials) - len(password), offset + len(credentials)})
		}
		authority, offset = authority[len(entry):], offset+len(entry)
	}
}
