//go:build integration

package systemtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/testkit/sshd"
)

// TestCrashes kills processes and cuts SSH at random moments. CIMUT_KILLS and CIMUT_SEED ask for the long form.
func TestCrashes(t *testing.T) {
	kills, seed := setting("CIMUT_KILLS", 12), setting("CIMUT_SEED", 1)
	t.Run("services", func(t *testing.T) {
		c := newCrashTest(t, seed)
		victims := append(c.useNATS(1, "1s"), c.services()...)
		c.disturb(kills*2/3, victims, "--services", "none")
	})
	t.Run("embedded", func(t *testing.T) {
		c := newCrashTest(t, seed)
		c.flags = []string{"--failover", "1s"}
		c.disturb(kills-kills*2/3, nil)
	})
}

type crashTest struct {
	*stage
	host   *sshd.Host
	random *rand.Rand
	// whole holds every hash that a source file may have: the originals and the finished mutants.
	whole map[string]bool
	tally map[string]int
}

func newCrashTest(t *testing.T, seed int) *crashTest {
	s, host := newOpenSSHStage(t, sshd.Options{})
	c := &crashTest{s, host, rand.New(rand.NewPCG(uint64(seed), 0)), map[string]bool{}, map[string]int{}}
	for _, hash := range s.originals {
		c.whole[hash] = true
	}
	return c
}

// disturb runs campaigns, one undisturbed and then as many as the kills take. All must give the same results.
func (c *crashTest) disturb(kills int, victims []*process, flags ...string) {
	ids := []string{"error", "shipping", "harmless", "unreached", "crash"}
	const repeats = 2
	// Attempts bounds trouble that recurs. Here it recurs by design.
	file := c.campaign(fmt.Sprintf("repeats: %d\nrecovery: {attempts: 25}%s", repeats, ordering), ids...)
	seen := c.watchSources()
	for round := 0; round == 0 || kills > 0; round++ {
		run := c.cimut(append([]string{"run", file, "--fresh"}, flags...)...)
		eventually(c.T, "the run has begun", func() bool { return run.ended() || strings.Contains(run.stderr.String(), " run  ") })
		for round > 0 && kills > 0 {
			// The pause is the random moment, and the wait before it lets the campaign get somewhere.
			before := strings.Count(run.stderr.String(), "s  ")
			eventually(c.T, "the run moves on", func() bool { return run.ended() || strings.Count(run.stderr.String(), "s  ") > before })
			time.Sleep(time.Duration(c.random.Float64() * float64(1500*time.Millisecond)))
			if run.ended() {
				break
			}
			kills--
			switch pick := c.random.IntN(max(len(victims), 1) + 2); {
			case pick < len(victims):
				c.tally[victims[pick].command.Path[len(binDir)+1:]]++
				victims[pick].kill()
				victims[pick] = victims[pick].again()
			case pick == len(victims):
				c.tally["ssh"]++
				c.host.Cut()
			default:
				c.tally["cimut run"]++
				run.kill()
				run = c.cimut(append([]string{"run", file}, flags...)...)
			}
		}
		run.exits(0)
		if results := c.judged(repeats, ids...).Experiments; round == 0 && results[0].Mode != evidence.ModeSwitch {
			c.Errorf("%s was not switched, so no kill would meet a switch", results[0].Fault)
		}
		c.restored()
		c.checkRecords()
	}
	for hash, name := range seen() {
		if !c.whole[hash] {
			c.Errorf("%s was seen with content %s, which is neither the original nor a whole mutant", name, hash)
		}
	}
	c.Logf("killed: %v", c.tally)
}

// checkRecords makes sure that no attempt was stored twice, and learns the mutants' hashes.
func (c *crashTest) checkRecords() {
	dir := c.TempDir() + "/export"
	c.cimut("export", dir).exits(0)
	_, records, err := archive.Read(dir)
	check(c.T, err)
	stored := map[string]bool{}
	for _, r := range records {
		if stored[r.Experiment.String()] {
			c.Errorf("attempt %s was stored twice", r.Experiment.Key)
		}
		stored[r.Experiment.String()] = true
		if r.Injection != nil {
			for _, file := range r.Injection.Files {
				c.whole[file.Mutated] = true
			}
		}
	}
}

// watchSources reads the sources all the time. The function it returns stops it and gives every content seen.
func (c *crashTest) watchSources() func() map[string]string {
	seen := map[string]string{}
	ctx, cancel := context.WithCancel(c.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			now := hashes(c.shop.Root)
			for name := range c.originals {
				seen[now[name]] = name
			}
		}
	})
	return func() map[string]string {
		cancel()
		watcher.Wait()
		return seen
	}
}
