package fault

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Splice replaces the bytes [Start, End) of a file with Text.
type Splice struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  []byte `json:"text"`
}

// Apply returns source with every splice made. Offsets refer to source as given;
// insertions at one offset keep their order.
func Apply(source []byte, splices []Splice) ([]byte, error) {
	ordered := slices.Clone(splices)
	slices.SortStableFunc(ordered, func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	result := make([]byte, 0, len(source))
	copied := 0
	for _, splice := range ordered {
		if splice.Start < copied || splice.End < splice.Start || splice.End > len(source) {
			return nil, fmt.Errorf("the edit of bytes %d to %d overlaps another or lies outside the file", splice.Start, splice.End)
		}
		result = append(append(result, source[copied:splice.Start]...), splice.Text...)
		copied = splice.End
	}
	return append(result, source[copied:]...), nil
}

// Hash is the SHA-256 of a file's content, as sha256sum prints it.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
