package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// secretKeys are the endings of names that hold a secret, with - read as _.
	secretKeys = []string{
		"password", "passwd", "passphrase", "adminpass", "_pass", "secret", "token",
		"apikey", "api_key", "secret_key", "access_key", "private_key", "auth_key",
	}
	// secretHeaders hold a secret up to the end of the line.
	secretHeaders = []string{"authorization", "cookie"}
	authSchemes   = []string{"basic ", "bearer ", "digest ", "negotiate ", "token "}
	// notSecrets say that there is no value, which is worth reading in a log.
	notSecrets = []string{"", "None", "null", "nil", "true", "false", "True", "False"}
	// stringOpening captures the quotes of a string, after any of Python's prefixes.
	stringOpening = regexp.MustCompile(`^(?i:[bru]|br|rb)?("""|'''|\\?"|')`)
)

// assignedSpans finds the values of key=value, "key": "value" and Header: value whose key names a secret.
// In code only a string literal can be one.
func assignedSpans(text string, inCode bool) []span {
	var spans []span
	for at := 0; at < len(text); at++ {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		if value, found := assignedValue(text, at, inCode); found {
			spans = append(spans, value)
			at = value.end - 1
		}
	}
	return spans
}

// assignedValue returns the secret that follows the = or : at this offset, if there is one.
func assignedValue(text string, separator int, inCode bool) (span, bool) {
	before := strings.TrimRight(text[:separator], " \t\"'\\")
	header := endsInAny(before, secretHeaders)
	if !header && !endsInAny(before, secretKeys) {
		return span{}, false
	}
	start := runEnd(text, separator+1, func(b byte) bool { return b == ' ' || b == '\t' || b == '[' })
	value, quoted := quotedValue(text, start)
	switch {
	case quoted:
	case inCode, text[separator] == ':' && isProse(before, text[start:]):
		return span{}, false
	case header:
		value = span{start, runEnd(text, start, func(b byte) bool { return !strings.ContainsRune("\r\n\"']", rune(b)) })}
	default:
		value = span{start, runEnd(text, start, func(b byte) bool { return b > ' ' && !strings.ContainsRune(`&,;"')]}`, rune(b)) })}
	}
	content := text[value.start:value.end]
	isReference := strings.Contains(content, "${")
	isCode := !quoted && strings.IndexAny(content, "={") == 0
	return value, !isReference && !isCode && !slices.Contains(notSecrets, content)
}

// quotedValue returns the inside of a string that starts here, also one that is itself inside a JSON string.
func quotedValue(text string, start int) (span, bool) {
	opening := stringOpening.FindStringSubmatch(text[start:])
	if opening == nil {
		return span{}, false
	}
	closing := opening[1]
	start += len(opening[0])
	end := start
	for ; end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], closing); end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return span{start, min(end, len(text))}, true
}

// isProse tells a sentence such as "cannot read the password: no such file" from a setting or a header.
func isProse(before, after string) bool {
	if slices.ContainsFunc(authSchemes, func(scheme string) bool {
		return len(after) > len(scheme) && strings.EqualFold(after[:len(scheme)], scheme)
	}) {
		return false
	}
	start := len(before)
	for start > 0 && isNameByte(before[start-1]) {
		start--
	}
	if strings.ContainsAny(before[start:], "-_") {
		return false
	}
	word := runEnd(after, 0, isLetter)
	wordsFollow := word+1 < len(after) && after[word] == ' ' && isLetter(after[word+1])
	wordsPrecede := start > 1 && before[start-1] == ' ' && isLetter(before[start-2])
	isWord := word == len(after) || after[word] <= ' ' || after[word] == ':'
	return wordsFollow || wordsPrecede && isWord
}

func endsInAny(text string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		if len(text) < len(ending) {
			return false
		}
		for i := 1; i <= len(ending); i++ {
			got, want := text[len(text)-i], ending[len(ending)-i]
			if got != want && got|0x20 != want && (want != '_' || got != '-') {
				return false
			}
		}
		return true
	})
}
