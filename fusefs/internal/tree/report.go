package tree

import "time"

// A Report is a read-only file whose text is made at each use.
type Report struct {
	attributes Attributes
	text       generated
}

// NewReport returns a Report. No lock is held while its text is made.
func NewReport(ino uint64, modified time.Time, text func() ([]byte, error)) *Report {
	r := &Report{NewAttributes(ino, ReadOnlyMode, modified), text}
	r.attributes.Volatile = true
	return r
}

// Stat gives the size that the text has now.
func (r *Report) Stat() (Attributes, error) {
	a := r.attributes
	a.Size, _ = r.text.size() // Open tells of the error
	return a, nil
}

// Open returns the text as it is now.
func (r *Report) Open() (Reader, error) { return r.text.open(nil) }

func (r *Report) entry(name string) Entry { return Entry{Name: name, Ino: r.attributes.Ino} }

func (r *Report) node(uint64) Node { return r }
