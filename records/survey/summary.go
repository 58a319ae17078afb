package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/store"
)

// A Summary describes a file in one row, for a list of many. Making it reads no payload.
type Summary struct {
	Format  string          `json:"format"`
	Extents lattice.Extents `json:"extents"` // nil if the file does not say
	// Precision has the bits of each kind of floating-point word in the records: 32, 64, both or none.
	Precision []int `json:"precision"`
	Records   int   `json:"records"`
	Volumes   int   `json:"volumes"`
	Size      int64 `json:"size"` // on disk, of all volumes
	// Date is the first date that a record states, in its writer's spelling.
	Date     string    `json:"date,omitempty"`
	Modified time.Time `json:"modified"` // the latest change to any volume
	// LFN and Checksum are the first that a record states. The checksum is in hexadecimal, as its format spells it.
	LFN      string `json:"lfn,omitempty"`
	Checksum string `json:"checksum,omitempty"`

	stated *int64 // the configuration's number in the header
}

// Summarise sums up a file.
func Summarise(f *store.File) (Summary, error) {
	return summarise(archive.New(context.Background()), f)
}

func summarise(names archive.Names, f *store.File) (s Summary, err error) {
	s = Summary{stated: f.StatedNumber(), Format: f.Format(), Extents: f.Extents(), Precision: []int{}, Records: f.NumRecords()}
	for n := range s.Records {
		r := f.Record(n)
		word := r.Element.Word()
		if (word == dtype.Float32 || word == dtype.Float64) && !slices.Contains(s.Precision, 8*word.Size()) {
			s.Precision = append(s.Precision, 8*word.Size())
		}
		s.Date = cmp.Or(s.Date, r.Date)
		if s.Checksum == "" {
			s.Checksum = r.ChecksumText()
		}
		if _, isGauge := field.LinksOf(r.Description); s.LFN == "" && (n == 0 || isGauge) {
			if s.LFN, err = r.LFN(); err != nil {
				return Summary{}, err
			}
		}
	}
	slices.Sort(s.Precision)
	for _, path := range f.Paths() {
		info, err := names.Stat(path)
		if err != nil {
			return Summary{}, err
		}
		s.Volumes++
		s.Size += info.Size
		if info.Modified.After(s.Modified) {
			s.Modified = info.Modified.UTC()
		}
	}
	return s, nil
}

// Created parses Date, if it is spelled as C's asctime spells it. Nearly all codes do so.
func (s Summary) Created() (date time.Time, known bool) {
	for _, layout := range []string{time.ANSIC + " MST", time.ANSIC, time.UnixDate} {
		if date, err := time.Parse(layout, strings.TrimSpace(s.Date)); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}
