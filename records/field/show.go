package field

import "github.com/qiofs/qiofs/lattice"

// An Arranged is a Source laid out in a view. Its bytes are a stretch for each
// field of each node, where a view that keeps sites whole has one field.
type Arranged struct {
	// Description is that of the field as the view shows it.
	Description
	translation lattice.Translation // of the first field
	fields      int64
	stretch     int64 // its length in bytes
}

// Show arranges a source in a view.
func Show(source Source, view View) (*Arranged, error) {
	p, err := planOf(source.Description, view)
	if err != nil {
		return nil, err
	}
	source = p.show(source)
	ranked, err := lattice.NewLayout(p.layout.Extents(), nil, lattice.Lex)
	if err != nil {
		return nil, err
	}
	t := lattice.Translation{
		Storage: source.Storage, Stored: ranked, Encoding: source.encoding(source.BigEndian),
		Sites: p.layout, BigEndian: view.ByteOrder.IsBig(),
	}
	t.Encoding.SiteSize /= p.fields
	return &Arranged{p.shown, t, int64(p.fields), p.layout.NodeSites() * int64(t.Encoding.SiteSize)}, nil
}

// Read fills dst with the bytes from offset on, which must all exist. It fails as a Source does.
func (a *Arranged) Read(dst []byte, offset int64) {
	for len(dst) > 0 {
		number, within := offset/a.stretch, offset%a.stretch
		node, field := number/a.fields, number%a.fields
		t := a.translation
		t.Storage = laterBytes{t.Storage, int(field) * t.Encoding.SiteSize}
		n := min(int64(len(dst)), a.stretch-within)
		readUnaligned(&t, dst[:n], node*a.stretch+within)
		dst, offset = dst[n:], offset+n
	}
}

// readUnaligned is Translation.Read for a range that may begin or end within a word.
func readUnaligned(t *lattice.Translation, dst []byte, offset int64) {
	wordSize := t.Encoding.WordSize
	for len(dst) > 0 {
		skip, n := int(offset)%wordSize, len(dst)/wordSize*wordSize
		if skip == 0 && n > 0 {
			t.Read(dst[:n], offset)
		} else {
			word := make([]byte, wordSize)
			t.Read(word, offset-int64(skip))
			n = copy(dst, word[skip:])
		}
		dst, offset = dst[n:], offset+int64(n)
	}
}
