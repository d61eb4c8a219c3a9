package probe

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/remote"
)

const hitBytes = 8

// od folds repeated lines, so the slots that were not hit cost nothing to send.
// The host's time comes last, as close as can be to the moment that we read ours.
const hitsScript = `enter
for file in hits.*; do
	od -A d -t x1 -w8 -j $(($2 * 8)) -N $(($3 * 8)) "$file"
	[ "$1" = keep ] || zero "$file" $((slots * 8))
done
date +now=%s.%N
`

// Take returns the hits by slot, with times on our clock, and clears them.
func (b *Board) Take(ctx context.Context) ([]evidence.Hit, error) {
	return b.hits(ctx, "clear", 0, b.slots())
}

// Peek returns one slot's hit, if it has one, and clears nothing.
func (b *Board) Peek(ctx context.Context, slot int) ([]evidence.Hit, error) {
	return b.hits(ctx, "keep", slot, 1)
}

func (b *Board) hits(ctx context.Context, then string, first, count int) ([]evidence.Hit, error) {
	output, err := b.run(ctx, "reading the probes", remote.Command{Script: hitsScript, Args: []string{then, strconv.Itoa(first), strconv.Itoa(count)}})
	if err != nil {
		return nil, err
	}
	return parseHits(string(output), time.Now())
}

func parseHits(output string, received time.Time) ([]evidence.Hit, error) {
	dumps, clock, _ := strings.Cut(output, "now=")
	hostNow, err := strconv.ParseFloat(strings.TrimSpace(clock), 64)
	if err != nil {
		return nil, fmt.Errorf("reading the probes: the host gave its time as %q", clock)
	}
	first := map[int]float64{}
	// A line's value holds for every slot up to the next line's offset.
	var slot int
	var seconds float64
	for line := range strings.Lines(dumps) {
		address, octets, _ := strings.Cut(strings.TrimSpace(line), " ")
		offset, err := strconv.Atoi(address)
		if err != nil {
			continue
		}
		for ; seconds > 0 && slot < offset/hitBytes; slot++ {
			if earlier, seen := first[slot]; !seen || seconds < earlier {
				first[slot] = seconds
			}
		}
		slot, seconds = offset/hitBytes, 0
		if value, _ := hex.DecodeString(strings.ReplaceAll(octets, " ", "")); len(value) == hitBytes {
			seconds = math.Float64frombits(binary.LittleEndian.Uint64(value))
		}
	}
	var hits []evidence.Hit
	for _, slot := range slices.Sorted(maps.Keys(first)) {
		age := evidence.Duration(max(hostNow-first[slot], 0))
		hits = append(hits, evidence.Hit{Slot: slot, At: received.Add(-age)})
	}
	return hits, nil
}
