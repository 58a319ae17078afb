package store

import (
	"context"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/payload"
)

// Record is one logical record of a File. Its fields are read-only.
type Record struct {
	format.Heading
	Number int // its place in the file, from 0

	file    *File
	indexed format.Record
}

// Indexed returns what the file's format knows of the record.
func (r *Record) Indexed() format.Record { return r.indexed }

// Label names the file and the record, for messages.
func (r *Record) Label() string { return fmt.Sprintf("%s: record %d", r.file.Name(), r.Number) }

// Wrap names the file and the record in an error.
func (r *Record) Wrap(err error) error { return fmt.Errorf("%s: %w", r.Label(), err) }

// File returns the file that holds the record.
func (r *Record) File() *File { return r.file }

// XML returns the user's record metadata, or nil if there is none.
func (r *Record) XML() ([]byte, error) { return read(r.file, r.indexed.XML) }

// LFN returns the ILDG logical file name, or "" if there is none.
func (r *Record) LFN() (string, error) {
	text, err := read(r.file, r.indexed.LFN)
	return string(text), err
}

// ChecksumXML returns the stored SciDAC checksum record, or nil if there is none.
func (r *Record) ChecksumXML() ([]byte, error) { return read(r.file, r.indexed.ChecksumXML) }

// Carried returns what a copy takes from the record besides its sites.
func (r *Record) Carried() (format.Carried, error) { return read(r.file, r.indexed.Carried) }

// Claims returns what the file says that the record's writer measured.
func (r *Record) Claims() (format.Claims, error) { return read(r.file, r.indexed.Claims) }

// ChecksumText returns the stored checksum in hexadecimal, as its format spells it, or "" if there is none.
func (r *Record) ChecksumText() string {
	if r.HasChecksum {
		return r.Checksum.String()
	}
	return r.OwnChecksum
}

// Testable reports whether there is anything to give a verdict by: a checksum, or a claim that stands in for one.
func (r *Record) Testable() bool {
	if r.Checkable {
		return true
	}
	claims, err := r.Claims()
	return err == nil && len(claims.List) > 0
}

// Check reads all the stored bytes afresh, and tests the checksum or the claim that stands
// in for it. A wrong checksum wraps ErrChecksum and ErrDamaged.
func (r *Record) Check(ctx context.Context) error {
	_, err := r.Verdict(ctx)
	return err
}

// Verdict is Check that also says what the record was tested by, if anything.
func (r *Record) Verdict(ctx context.Context) (payload.Outcome, error) {
	l, err := r.ledger(true)
	if err != nil {
		return payload.Outcome{}, err
	}
	err = l.ReadAll(ctx)
	return l.Outcome(), err
}

// ChecksumIn returns the SciDAC checksum of the payload that a view shows. That
// is the stored one where it applies; otherwise the whole record is read.
func (r *Record) ChecksumIn(ctx context.Context, view field.View) (lattice.Checksum, error) {
	if sum, stored := r.StoredChecksumIn(view); stored {
		return sum, nil
	}
	l, err := r.Ledger()
	if err != nil {
		return lattice.Checksum{}, err
	}
	source, err := field.Converted(l.Source(), view)
	if err != nil {
		return lattice.Checksum{}, r.Wrap(err)
	}
	return l.SumOf(ctx, source)
}

// StoredChecksumIn returns the stored SciDAC checksum, and whether it is that of the payload
// that a view shows. It is not if the view changes the numbers, or the file packs its sites.
func (r *Record) StoredChecksumIn(view field.View) (sum lattice.Checksum, applies bool) {
	changed, err := field.ChangesNumbers(r.Description, view)
	return r.Checksum, err == nil && r.HasChecksum && !changed && !r.Packed
}
