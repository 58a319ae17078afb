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
		t.Storage = lattice.Shifted{Storage: t.Storage, Bytes: int(field) * t.Encoding.SiteSize}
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

// A Tile is a part of one node's data: some of its sites, and some of the fields of each.
type Tile struct {
	Node          int64
	Site, Sites   int64 // the first, in the node's order, and their number
	Field, Fields int64
}

// Fields returns the number of fields that each node holds one after another. It is 1 if sites are whole.
func (a *Arranged) Fields() int64 { return a.fields }

// Stretch returns the bytes of one field on one node.
func (a *Arranged) Stretch() int64 { return a.stretch }

// Item returns the bytes of one field on one site.
func (a *Arranged) Item() int64 { return int64(a.translation.Encoding.SiteSize) }

// ReadTile fills dst with a tile, site by site. The file interleaves the fields in
// that way, so this reads it far better than Read, which takes one field at a time.
func (a *Arranged) ReadTile(dst []byte, tile Tile) {
	t, size := a.translation, tile.Fields*a.Item()
	t.Storage, t.Encoding.SiteSize = lattice.Shifted{Storage: t.Storage, Bytes: int(tile.Field * a.Item())}, int(size)
	t.Read(dst[:tile.Sites*size], (tile.Node*a.stretch/a.Item()+tile.Site)*size)
}
