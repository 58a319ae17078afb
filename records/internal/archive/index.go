package archive

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// A member is a name in an archive.
type member struct {
	Info
	name    string // within the archive; "" for its top
	number  int    // of the header that its data follows
	offset  int64  // of its data, in the unpacked archive
	inPlace bool   // the data lies there as it is

	sameAs   string // for a hard link, the earlier member
	target   string // for a symbolic link
	isLink   bool   // it has the data of another name
	children []string

	kept *spool // all of the data, if it is small and was worth keeping
	head []byte // or else its start, which spares a listing from unpacking it again
}

// An index is the names in an archive. Once it is finished, only its shelf changes.
type index struct {
	members map[string]*member
	// ending says why the archive could not be read to its end. Nil means that it is whole.
	ending error
	// unread is the number of the member in whose data it ended, or 0.
	unread int

	shelf shelf
}

func newIndex() *index {
	return &index{members: map[string]*member{"": {Info: Info{Kind: Directory}}}}
}

// add lets a later member take the place of an earlier one of its name, as tar does.
func (x *index) add(m *member) {
	if same := x.members[m.sameAs]; same != nil && same.Kind != Directory {
		m = same.renamed(m.name)
	}
	old := x.members[m.name]
	if m.name == "" || old != nil && len(old.children) > 0 {
		return
	}
	x.members[m.name] = m
	if old != nil {
		return
	}
	dir, base := path.Split(m.name)
	dir = strings.TrimSuffix(dir, "/")
	if parent := x.members[dir]; parent == nil || parent.Kind != Directory {
		x.add(&member{name: dir, Info: Info{Kind: Directory, Modified: m.Modified}})
	}
	x.members[dir].children = append(x.members[dir].children, base)
}

func (m *member) renamed(name string) *member {
	same := *m
	same.name, same.isLink = name, true
	return &same
}

// finish turns each symbolic link to a file of the archive into that file. Other links lead nowhere.
func (x *index) finish(ending error) {
	x.ending = ending
	const maxHops = 8
	for name, link := range x.members {
		m := link
		for hops := 0; m != nil && m.target != "" && !path.IsAbs(m.target) && hops < maxHops; hops++ {
			m = x.members[path.Join(path.Dir(m.name), m.target)]
		}
		if m != nil && m != link && m.Kind == Regular {
			x.members[name] = m.renamed(name)
		}
	}
}

// indexes has those of the archives that were used last, so that each member need not read all headers again.
var indexes indexCache

type indexCache struct {
	mu      sync.Mutex
	entries []*cachedIndex // the latest first
}

// A cachedIndex is locked while it is made, so that readers who come together share the work.
type cachedIndex struct {
	path    string
	version disk.Version

	sync.Mutex
	index *index // nil until it is finished
}

func (c *indexCache) of(archive *place) *cachedIndex {
	const most = 32
	c.mu.Lock()
	defer c.mu.Unlock()
	found := &cachedIndex{path: path.Clean(archive.path), version: archive.version}
	if i := slices.IndexFunc(c.entries, func(e *cachedIndex) bool { return e.path == found.path }); i >= 0 {
		if c.entries[i].version == found.version {
			found = c.entries[i]
		}
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	c.entries = slices.Insert(c.entries[:min(len(c.entries), most-1)], 0, found)
	return found
}

// find returns nil if an archive's index is not known. It makes no entry, as the place may be any file.
func (c *indexCache) find(archive *place) *index {
	c.mu.Lock()
	isKnown := slices.ContainsFunc(c.entries, func(e *cachedIndex) bool { return e.path == path.Clean(archive.path) })
	c.mu.Unlock()
	if !isKnown {
		return nil
	}
	return c.of(archive).get()
}

func (c *cachedIndex) get() *index {
	c.Lock()
	defer c.Unlock()
	return c.index
}

func (c *cachedIndex) set(x *index) {
	c.Lock()
	defer c.Unlock()
	c.index = x
}
