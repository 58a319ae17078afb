package survey

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/store"
)

// A Listing describes a file and its records as a view shows them. It is the
// source of info.json and of `qiofs ls`. It holds one record's description at
// a time, since a file may have a million.
type Listing struct {
	File *store.File
	Name string // what to call the file
	View field.View
	// Entries are the records to list. Nil means all of them, by number and in View.
	// A writable mount has its own names, and shows a record in the view that it was written in.
	Entries iter.Seq[ListingEntry]
	// Job, if not nil, is writing a record that is not yet part of the file.
	Job *ingest.JobStatus
	// WithXML adds the user's metadata, of the file and of each record.
	WithXML bool
}

// A ListingEntry is a record under a name and in a view.
type ListingEntry struct {
	Name   string
	Record *store.Record
	View   field.View
}

// RecordInfo is what a Listing says of one record.
type RecordInfo struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Datatype string `json:"datatype"`
	Dtype    string `json:"dtype"` // as NumPy names it
	Shape    []int  `json:"shape"`
	Size     int64  `json:"size"`     // of the payload, in bytes
	Checksum string `json:"checksum"` // "stored" or "absent"
	Date     string `json:"date,omitempty"`
	LFN      string `json:"lfn,omitempty"`
	Lower    []int  `json:"lower,omitempty"`
	Upper    []int  `json:"upper,omitempty"`
	Reason   string `json:"reason,omitempty"` // why the record is opaque
	// StoredChecksum is in hexadecimal, as the format spells it.
	StoredChecksum string `json:"stored_checksum,omitempty"`
	// XML is given if the Listing asks for it, and the record has any.
	XML *string `json:"xml,omitempty"`
	// Basis is the gamma basis of the payload, if that is known, and BasisReason says how it is or why it is not.
	Basis       string `json:"basis,omitempty"`
	BasisReason string `json:"basis_reason,omitempty"`
	StoredBasis string `json:"stored_basis,omitempty"`
	// LayoutError says why the record cannot have the view's layout or order of nodes.
	// It then has no Shape, and Dtype and Size are as stored.
	LayoutError string `json:"layout_error,omitempty"`
	// View is given only if the record's view arranges it otherwise than the Listing's.
	View *ViewInfo `json:"view,omitempty"`
}

// ViewInfo spells a View in the words of the command line.
type ViewInfo struct {
	Order     string `json:"order"`
	Grid      []int  `json:"grid"`
	ByteOrder string `json:"byte_order"`
	Layout    string `json:"layout,omitempty"`
	NodeOrder string `json:"node_order,omitempty"`
	Float     int    `json:"float,omitempty"`
	Time      string `json:"t,omitempty"`
	Basis     string `json:"basis,omitempty"`
}

// Numbered returns the name of number n among count things. Names have at
// least four digits and one width, so that they sort.
func Numbered(n, count int) string {
	return fmt.Sprintf("%0*d", max(4, len(strconv.Itoa(count-1))), n)
}

// RawInfo is what a Listing says of one physical record.
type RawInfo struct {
	Name string `json:"name"` // of its file in raw/
	Type string `json:"type"`
	Size int64  `json:"size"`
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._+-]`)

// Raw describes physical record n, which must be less than [File.RawCount].
func (l Listing) Raw(n int) RawInfo {
	frameType, data := l.File.Raw(n)
	// A DIME type may be a long URI, which no file name can hold.
	suffix := unsafeInName.ReplaceAllString(frameType[:min(len(frameType), 128)], "_")
	return RawInfo{Name: Numbered(n, l.File.RawCount()) + "." + cmp.Or(suffix, "untyped"), Type: frameType, Size: data.Size()}
}

// Check fails if the view does not fit the lattice, whatever records there are, or
// if it asks for a gamma basis and the stored one is not known.
// A layout is not held against the file, as each record says whether it can have it.
func (l Listing) Check() error {
	view, err := l.View.Resolved()
	if err != nil || l.File.Extents() == nil {
		return err
	}
	for n := 0; view.Basis != "" && n < l.File.NumRecords(); n++ {
		if r := l.File.Record(n); field.HasSpin(r.Description) && r.Basis == "" {
			_, err := r.In(field.View{Basis: view.Basis})
			return fmt.Errorf("record %d: %w", n, err)
		}
	}
	_, err = field.Description{Extents: l.File.Extents()}.ArrayShape(field.View{Order: view.Order, Grid: view.Grid, Time: view.Time})
	return err
}

// Records describes each record in turn. It stops after the first error.
func (l Listing) Records() iter.Seq2[RecordInfo, error] {
	return func(yield func(RecordInfo, error) bool) {
		for entry := range l.entries() {
			info, err := l.describe(entry)
			if !yield(info, err) || err != nil {
				return
			}
		}
	}
}

func (l Listing) entries() iter.Seq[ListingEntry] {
	if l.Entries != nil {
		return l.Entries
	}
	return func(yield func(ListingEntry) bool) {
		count := l.File.NumRecords()
		for n := range count {
			if !yield(ListingEntry{Numbered(n, count), l.File.Record(n), l.View}) {
				return
			}
		}
	}
}

func (l Listing) describe(entry ListingEntry) (RecordInfo, error) {
	r := entry.Record
	info := RecordInfo{
		Name: entry.Name, Kind: r.Kind.String(), Datatype: r.Datatype, Dtype: r.Element.String(), Size: r.Size(),
		Checksum: "absent", Date: r.Date, Lower: r.Box.Lower, Upper: r.Box.Upper, Reason: r.Reason,
	}
	if err := info.arrange(r.Description, entry.View); err != nil { // the file's other records may well have the view
		info.LayoutError = err.Error()
	}
	// NERSC and MILC files are checkable by sums of their own.
	if r.HasChecksum || r.Checkable {
		info.Checksum = "stored"
	}
	if !arrangeAlike(r.Description, entry.View, l.View) {
		info.View = new(l.spellView(entry.View))
	}
	var err error
	if info.XML, err = l.xml(r.XML); err != nil {
		return info, err
	}
	info.StoredChecksum = r.ChecksumText()
	info.LFN, err = r.LFN()
	return info, err
}

func (l Listing) xml(read func() ([]byte, error)) (*string, error) {
	if !l.WithXML {
		return nil, nil
	}
	text, err := read()
	if text == nil {
		return nil, err
	}
	return new(string(text)), err
}

// arrange fills in what depends on the view.
func (info *RecordInfo) arrange(stored field.Description, view field.View) error {
	shown, err := stored.In(view)
	info.Basis, info.BasisReason, info.StoredBasis = shown.Basis, shown.BasisReason, stored.Basis
	if stored.Basis == "" && field.HasSpin(stored) {
		info.BasisReason = "the file does not show its writer"
	}
	if err != nil {
		return err
	}
	shape, err := stored.ArrayShape(view)
	if err != nil {
		return err
	}
	info.Dtype, info.Size = shown.Element.String(), shown.Size()
	info.Shape = append([]int{}, shape...) // a scalar's is [], not null
	info.Lower, info.Upper = shown.Box.Lower, shown.Box.Upper
	return nil
}

// arrangeAlike reports whether two views give a record the same bytes. A grid means nothing to global data, for one.
func arrangeAlike(d field.Description, a, b field.View) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	aText, aErr := d.BinX(a)
	bText, bErr := d.BinX(b)
	return aErr == nil && bErr == nil && bytes.Equal(aText, bText)
}

func (l Listing) spellView(view field.View) ViewInfo {
	view, _ = view.Resolved() // a bad view is spelled as it was given
	info := ViewInfo{Order: view.Order.String(), Grid: slices.Clone(view.Grid), ByteOrder: "little", Layout: view.Layout, Float: view.Float, Basis: view.Basis, Time: view.Time.String()}
	if view.NodeOrder != 0 {
		info.NodeOrder = view.NodeOrder.String()
	}
	if view.ByteOrder.IsBig() {
		info.ByteOrder = "big"
	}
	for len(info.Grid) < len(l.File.Extents()) {
		info.Grid = append(info.Grid, 1)
	}
	return info
}
