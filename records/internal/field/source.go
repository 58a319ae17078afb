package field

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/errs"
)

// A Source gives a field's sites. Its Storage holds them by position in rank
// order, within the record's box. A Storage may lie over a mapping, so it is
// read under fault.Guard, and fails by fault.Raise.
type Source struct {
	Description
	Storage   lattice.Storage
	BigEndian bool
}

// An Arranged is a Source laid out in a view.
type Arranged struct {
	// Description is that of the field as the view shows it.
	Description
	translation lattice.Translation
}

// Show arranges a source in a view.
func Show(source Source, view View) (*Arranged, error) {
	view = Normalized(view, source.Description)
	stored, err := LayoutOf(source.Description, StoredView)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	shown, err := LayoutOf(source.Description, view)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	return &Arranged{source.Description, lattice.Translation{
		Storage: source.Storage, Stored: stored, Encoding: source.encoding(source.BigEndian),
		Sites: shown, BigEndian: view.ByteOrder.IsBig(),
	}}, nil
}

// Read fills dst with the bytes from offset on, which must all exist. It needs a guard.
func (a *Arranged) Read(dst []byte, offset int64) {
	t := &a.translation
	wordSize := t.Encoding.WordSize
	for len(dst) > 0 {
		skip, n := int(offset)%wordSize, len(dst)/wordSize*wordSize
		if skip == 0 && n > 0 {
			t.Read(dst[:n], offset)
		} else { // the range begins or ends within a word
			word := make([]byte, wordSize)
			t.Read(word, offset-int64(skip))
			n = copy(dst, word[skip:])
		}
		dst, offset = dst[n:], offset+int64(n)
	}
}

// SourceOf is the inverse of Show: it takes the sites from data, which is in a view.
func SourceOf(d Description, view View, data []byte) (Source, error) {
	layout, err := LayoutOf(d, view)
	if err != nil {
		return Source{}, errs.Invalidf("%w", err)
	}
	ranked, err := LayoutOf(d, StoredView)
	if err != nil {
		return Source{}, errs.Invalidf("%w", err)
	}
	source := Source{d, lattice.Contiguous{Data: data, SiteSize: max(1, d.SiteSize())}, view.ByteOrder.IsBig()}
	if view = Normalized(view, d); view.Order != lattice.Lex || view.Grid != nil {
		// Bytes are only moved here, so they count as words.
		source.Storage = reordered{lattice.Translation{
			Storage: source.Storage, Stored: layout, Encoding: lattice.Encoding{SiteSize: d.SiteSize(), WordSize: 1}, Sites: ranked,
		}}
	}
	return source, nil
}

// reordered is Storage in rank order over sites that lie in another.
type reordered struct{ translation lattice.Translation }

func (r reordered) Fetch(dst []byte, m lattice.Move) {
	siteSize := int64(r.translation.Encoding.SiteSize)
	if m.Step == 1 && m.Pitch == m.Size && int64(m.Size) == siteSize {
		r.translation.Read(dst[:m.Count*siteSize], m.Position*siteSize)
		return
	}
	for i := range m.Count {
		r.translation.Read(dst[int(i)*m.Pitch:][:m.Size], (m.Position+i*m.Step)*siteSize+int64(m.Skip))
	}
}

// Stored returns the translation of a source to a file's bytes: big-endian, in rank order.
// A writer of volumes sets its Sites to each volume's list.
func Stored(source Source) (lattice.Translation, error) {
	arranged, err := Show(source, StoredView)
	if err != nil {
		return lattice.Translation{}, err
	}
	return arranged.translation, nil
}
