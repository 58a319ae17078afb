package survey

import (
	"errors"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/physics"
)

// Status is the outcome for a file or a record.
type Status string

// The outcomes. Only a record is ever StatusUnchecked: see [Result.Unchecked].
const (
	StatusOK          Status = "ok"
	StatusUnchecked   Status = "unchecked"
	StatusDamaged     Status = "damaged"
	StatusError       Status = "error"       // it could not be read
	StatusUnsupported Status = "unsupported" // it lies in a directory, and is of a kind that qiofs knows but cannot read
	StatusUnfinished  Status = "unfinished"  // a job has yet to seal a record of it
)

// A Result is what listing, verifying or measuring one file showed.
type Result struct {
	File    string         `json:"file"`
	Status  Status         `json:"status"`
	Errors  []string       `json:"errors"`
	Records []RecordResult `json:"records"` // none if the file is only listed
	Notes   []string       `json:"notes,omitempty"`
	// Job is writing a record that is not yet part of the file.
	Job *ingest.JobStatus `json:"job,omitempty"`
	// Document is the QCDml document that the file was found to agree with.
	Document string `json:"qcdml,omitempty"`
	// Summary is nil if the file could not be opened.
	Summary *Summary `json:"-"`

	cause       error // the first of the Errors
	salvageable bool  // bytes are wrong or missing, and others may be intact
}

// A RecordResult is what verifying or measuring one record showed.
type RecordResult struct {
	Record   int            `json:"record"`
	Status   Status         `json:"status"`
	Reason   string         `json:"reason,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Stats    *physics.Stats `json:"stats,omitempty"` // if it was measured
}

func newResult(path string) Result {
	return Result{File: path, Status: StatusOK, Errors: []string{}, Records: []RecordResult{}}
}

// Verified returns the number of records that passed.
func (r Result) Verified() (count int) {
	for _, record := range r.Records {
		if record.Status == StatusOK {
			count++
		}
	}
	return count
}

// Unchecked reports whether nothing is known to be wrong with the file, but not all of it could be tested.
func (r Result) Unchecked() bool {
	return r.Status == StatusUnsupported || r.Status == StatusOK && (len(r.Records) == 0 || r.Verified() < len(r.Records))
}

// IsBad reports whether the file fails a verification.
func (r Result) IsBad(strict bool) bool {
	if r.Unchecked() {
		return strict
	}
	return r.Status != StatusOK
}

// Stats returns those of the records that were measured.
func (r Result) Stats() (all []physics.Stats) {
	for _, record := range r.Records {
		if record.Stats != nil {
			all = append(all, *record.Stats)
		}
	}
	return all
}

func statusOf(err error) Status {
	if errors.Is(err, errs.ErrDamaged) {
		return StatusDamaged
	}
	return StatusError
}

func (r *Result) fail(err error) {
	if r.Errors = append(r.Errors, err.Error()); r.cause == nil {
		r.cause = err
	}
	if r.Status != StatusDamaged {
		r.Status = statusOf(err)
	}
}
