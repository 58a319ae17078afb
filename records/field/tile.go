package field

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
	t.Storage, t.Encoding.SiteSize = laterBytes{t.Storage, int(tile.Field * a.Item())}, int(size)
	t.Read(dst[:tile.Sites*size], (tile.Node*a.stretch/a.Item()+tile.Site)*size)
}
