package fault

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// MaxSourceSize bounds a file that faults go into.
const MaxSourceSize = 16 << 20

const byteOrderMark = "\ufeff"

// Source is a file indexed by line, in which any number of edits can be found quickly.
type Source struct {
	content []byte
	// starts holds the offset of each line. The first line starts after the byte order mark.
	starts []int
	// encoding is nil for UTF-8.
	encoding encoding.Encoding
}

// Index prepares a file's content, which must not change afterwards.
func Index(content []byte) *Source {
	s := &Source{content: content, encoding: detectEncoding(content)}
	offset := len(content) - len(bytes.TrimPrefix(content, []byte(byteOrderMark)))
	for line := range bytes.Lines(content[offset:]) {
		s.starts = append(s.starts, offset)
		offset += len(line)
	}
	return s
}

// Lines returns the number of lines.
func (s *Source) Lines() int { return len(s.starts) }

// Line returns the text of a 1-based line without its ending, or false if the file has no such line.
func (s *Source) Line(number int) (string, bool) {
	if number < 1 || number > s.Lines() {
		return "", false
	}
	line := s.content[s.offset(number):s.offset(number+1)]
	return s.Decode(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))), true
}

// Decode returns bytes of this file as UTF-8 text.
func (s *Source) Decode(raw []byte) string {
	if s.encoding != nil {
		if decoded, err := s.encoding.NewDecoder().Bytes(raw); err == nil {
			return string(decoded)
		}
	}
	return string(raw)
}

// encode returns a user's text in the file's encoding, with \n for every line ending.
func (s *Source) encode(text string) ([]byte, error) {
	raw := []byte(strings.ReplaceAll(text, "\r\n", "\n"))
	// Text that is not UTF-8 was cut from the file as it is.
	if s.encoding == nil || !utf8.Valid(raw) {
		return raw, nil
	}
	encoded, err := s.encoding.NewEncoder().Bytes(raw)
	if err != nil {
		return nil, fmt.Errorf("%s has a character that the file's encoding (%v) lacks", excerpt(text), s.encoding)
	}
	return encoded, nil
}

// offset returns where a line starts; past the last line, that is the end of the file.
func (s *Source) offset(line int) int {
	if line > s.Lines() {
		return len(s.content)
	}
	return s.starts[line-1]
}

// lineAt returns the line that holds the byte at this offset.
func (s *Source) lineAt(offset int) int {
	following, _ := slices.BinarySearch(s.starts, offset+1)
	return max(following, 1)
}

// endsInCRLF reports the ending of a line; a last line without one follows the line before it.
func (s *Source) endsInCRLF(line int) bool {
	upTo := s.content[:s.offset(line+1)]
	return bytes.HasSuffix(upTo[:bytes.LastIndexByte(upTo, '\n')+1], []byte("\r\n"))
}

// codingLine is Python's declaration of a file's encoding (PEP 263).
var codingLine = regexp.MustCompile(`\A(?:[ \t\f]*(?:#.*|\r)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)

// detectEncoding follows the coding line. Without one, a file with no valid UTF-8 beyond ASCII is taken as Latin-1.
func detectEncoding(content []byte) encoding.Encoding {
	if bytes.HasPrefix(content, []byte(byteOrderMark)) {
		return nil
	}
	if match := codingLine.FindSubmatch(content); match != nil {
		name := strings.NewReplacer("_", "-", "latin-", "latin", "latin_", "latin").Replace(strings.ToLower(string(match[1])))
		if strings.HasPrefix(name, "utf") {
			return nil
		}
		for _, lookUp := range []func(string) (encoding.Encoding, error){ianaindex.IANA.Encoding, htmlindex.Get} {
			if found, err := lookUp(name); err == nil && found != nil {
				return found
			}
		}
	}
	if utf8.Valid(content) || bytes.ContainsFunc(content, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }) {
		return nil
	}
	return charmap.ISO8859_1
}
