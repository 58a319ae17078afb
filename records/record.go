package records

import (
	"context"
	"fmt"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// Record is one logical record of a File. Its fields are read-only.
type Record struct {
	Description
	Number int    // its place in the file, from 0
	Reason string // why an Opaque record is not understood

	file        *File
	group       *group
	parts       []span // the binary frame in each volume
	checksum    lattice.Checksum
	hasChecksum bool

	mu       sync.Mutex
	payloads map[string]*Payload // by view
	verdict  verdict
}

// A verdict is the checksum that the stored bytes were found to have.
type verdict struct {
	sum        lattice.Checksum
	known      bool
	generation int64 // of the file at the time
}

// wrap names the file and the record in an error.
func (r *Record) wrap(err error) error {
	return fmt.Errorf("%s: record %d: %w", r.file.name, r.Number, err)
}

// File returns the file that holds the record.
func (r *Record) File() *File { return r.file }

// XML returns the user's record metadata, or nil if there is none.
func (r *Record) XML() ([]byte, error) { return r.file.text(r.group.xml) }

// LFN returns the ILDG logical file name, or "" if there is none.
func (r *Record) LFN() (string, error) {
	text, err := r.file.text(r.group.lfn)
	return string(text), err
}

// ChecksumXML returns the stored checksum record, or nil if there is none.
func (r *Record) ChecksumXML() ([]byte, error) {
	if !r.hasChecksum {
		return nil, nil
	}
	return r.file.text(r.group.checksum)
}

// Checksum returns the stored checksum, and whether there is one.
func (r *Record) Checksum() (sum lattice.Checksum, stored bool) { return r.checksum, r.hasChecksum }

// Checkable reports whether there is a stored checksum, and enough is known of the sites to test it.
func (r *Record) Checkable() bool { return r.hasChecksum && r.Kind != Opaque }

// Verify reads the whole payload and returns its checksum. If the record is
// Checkable and the stored one differs, the error wraps ErrChecksum and
// ErrDamaged. Progress may be nil; it is told of bytes as they are done.
func (r *Record) Verify(ctx context.Context, progress func(bytes int64)) (lattice.Checksum, error) {
	p, err := r.Payload(storedView)
	if err != nil {
		return lattice.Checksum{}, err
	}
	generation := r.file.watch.generation.Load()
	sum, err := p.sumBlocks(ctx, func(int64) bool { return true }, progress)
	if err != nil {
		return sum, err
	}
	return sum, r.judge(sum, generation)
}

// judge records the checksum that the stored bytes have.
func (r *Record) judge(sum lattice.Checksum, generation int64) error {
	r.mu.Lock()
	r.verdict = verdict{sum, true, generation}
	r.mu.Unlock()
	return r.compare(sum)
}

func (r *Record) compare(sum lattice.Checksum) error {
	if !r.Checkable() || sum == r.checksum {
		return nil
	}
	return r.wrap(damagedf("%w: the file says %s, but the data (from byte %d) gives %s", ErrChecksum, r.checksum, r.group.binary.Offset, sum))
}

// judged reports whether reads need no more checking, and the error if they must fail.
func (r *Record) judged() (bool, error) {
	if !r.Checkable() || r.file.options.NoVerify {
		return true, nil
	}
	r.mu.Lock()
	v := r.verdict
	r.mu.Unlock()
	if !v.known || v.generation != r.file.watch.generation.Load() {
		return false, nil
	}
	return true, r.compare(v.sum)
}

// translation presents the stored sites in a sequence. It needs a guard.
func (r *Record) translation() (lattice.Translation, error) {
	stored, err := r.layout(storedView)
	if err != nil {
		return lattice.Translation{}, err
	}
	storage, err := r.storage()
	return lattice.Translation{Storage: storage, Stored: stored, Encoding: r.encoding(true)}, err
}
