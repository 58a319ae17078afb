package records

import (
	"context"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// maxStretches bounds the memory that scattered reads take. Past it, the payload is verified at once.
const maxStretches = 1 << 14

// An audit follows the reads of a payload until they have covered it.
type audit struct {
	mu         sync.Mutex
	generation int64            // of the file, when this audit began
	covered    lattice.Coverage // bytes that readers were given
	summed     lattice.Coverage // blocks in sum
	sum        lattice.Checksum

	concluding sync.Mutex
}

// catchUp starts again if the file changed, and reports whether generation is current.
func (a *audit) catchUp(generation int64) bool {
	if generation > a.generation {
		a.generation, a.summed, a.sum = generation, lattice.Coverage{}, lattice.Checksum{}
	}
	return generation == a.generation
}

func (a *audit) hasSummed(block int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.summed.Contains(block, block+1)
}

func (a *audit) addSum(block int64, share lattice.Checksum, generation int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.catchUp(generation) && !a.summed.Contains(block, block+1) {
		a.summed.Add(block, block+1)
		a.sum = a.sum.Combine(share)
	}
}

// cover notes that a reader is about to get a range, and verifies the payload if that completes it.
func (p *Payload) cover(offset, length int64) error {
	if judged, err := p.record.judged(); judged {
		return err
	}
	a := &p.audit
	a.mu.Lock()
	a.covered.Add(offset, offset+length)
	due := a.covered.Contains(0, p.size) || a.covered.Stretches() > maxStretches
	a.mu.Unlock()
	if !due {
		return nil
	}
	return p.conclude()
}

// conclude sums the blocks that no read took whole.
func (p *Payload) conclude() error {
	a := &p.audit
	a.concluding.Lock()
	defer a.concluding.Unlock()
	if judged, err := p.record.judged(); judged {
		return err
	}
	generation := p.record.file.watch.generation.Load()
	a.mu.Lock()
	a.catchUp(generation)
	summed, sum := a.summed.Below(p.size), a.sum
	a.mu.Unlock()
	rest, err := p.sumBlocks(context.Background(), func(block int64) bool { return !summed.Contains(block, block+1) }, nil)
	if err != nil {
		return err
	}
	err = p.record.judge(sum.Combine(rest), generation)
	a.mu.Lock()
	a.covered, a.summed, a.sum = lattice.Coverage{}, lattice.Coverage{}, lattice.Checksum{}
	a.mu.Unlock()
	return err
}
