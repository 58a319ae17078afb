package survey

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/store"
)

// An Entry is something that [Walk] came upon. Unless it is skipped or has an error, it is a file to open.
type Entry struct {
	Path string
	// Skipped marks a file in a directory that is not a lattice file, such as a log.
	Skipped bool
	// Err is for a directory that cannot be read or holds no lattice file, a broken archive and a ruined file.
	Err error
}

// An Item is an Entry while its walk is under way.
type Item struct {
	Entry
	// Root is the path that the walk was given: the Entry's own, or a directory above it.
	Root string

	kind   kind
	isRoot bool
	finder
	set     qio.Set  // if it is one
	stored  []string // its files for a manifest of Root: none if it lies in an archive below Root, which is hashed whole
	size    int64    // of its bytes as they are stored
	spooled bool     // it takes temporary space
	start   *string  // of a regular file that is skipped
	within  string   // for a streamedArchive, the only directory of it that is wanted
}

type kind int

const (
	present         kind = iota // a file or a set
	absent                      // one that is not there, though its writer has left a trace
	auxiliary                   // the temporary file of a writer, or a volume whose set is listed elsewhere
	subdirectory                // it only leads to other items
	plainArchive                // it follows its members
	streamedArchive             // it stands for its members, which are known only once it is unpacked
)

func (item Item) isArchive() bool { return item.kind == plainArchive || item.kind == streamedArchive }

// isShown reports whether the item is a lattice file, or stands in the place of some.
func (item Item) isShown() bool { return item.Err != nil || !item.Skipped && !item.isArchive() }

// Open opens the item's file, or returns its Err. Use it and not the path, by which a
// member of a compressed archive would have to be unpacked again.
func (item Item) Open(ctx context.Context) (*store.File, error) {
	if item.Err != nil {
		return nil, item.Err
	}
	return store.OpenIn(item.names.In(ctx), item.Path, item.read)
}

// Relative returns the item's path within its Root, or its name if it is the Root.
func (item Item) Relative() string {
	if relative, err := filepath.Rel(item.Root, item.Path); err == nil && relative != "." {
		return relative
	}
	return filepath.Base(item.Path)
}

// Walk puts the files under each directory or archive in its place, in natural
// order: conf.90 comes before conf.100. Other paths stay as they are.
//
// A file that is ruined from its first byte cannot be recognised, but its name
// gives it away. If that differs from a lattice file's only in digits, the
// entry's error wraps ErrDamaged.
func Walk(paths ...string) (entries []Entry) {
	w := walker[struct{}]{work: func(context.Context, Item) (_ struct{}) { return }}
	_ = w.run(context.Background(), paths, func(t *task[struct{}]) error { // nothing cancels it
		if t.isShown() || t.kind == present {
			entries = append(entries, t.Entry)
		}
		return nil
	})
	return entries
}

// IsDirectory reports whether a path leads to a directory or an archive, on disk or in another archive.
func IsDirectory(ctx context.Context, path string) bool {
	root := finder{names: archive.New(ctx)}.rootAt(path)
	return root.kind == subdirectory || root.isArchive()
}

// rootAt tells what a path that the user gave leads to. A file is never skipped, and keeps its name.
func (f finder) rootAt(path string) Item {
	if archive.IsStandardInput(path) {
		item := Item{Entry: Entry{Path: path}, finder: f, spooled: true}
		if peek, _ := f.names.Peek(path); peek.IsArchive { // opening it gives an error again
			item.kind = streamedArchive
		}
		return item
	}
	// With a slash at its end, an archive would be read by name, and not in one pass.
	if trimmed := archive.Join(strings.TrimRight(path, "/"), ""); strings.HasSuffix(path, "/") && trimmed != "" {
		if item := f.rootAt(trimmed); item.isArchive() {
			return item
		}
	}
	if info, err := f.names.Stat(path); err == nil && info.Kind == archive.Directory {
		if packed := f.names.Packed(path); packed != "" {
			item := f.rootAt(packed)
			item.within = filepath.Clean(path)
			return item
		}
		return Item{Entry: Entry{Path: path}, finder: f, kind: subdirectory}
	}
	item := Item{Entry: Entry{Path: path}, finder: f}
	if f.names.Packed(path) != "" { // a look at its start would unpack all of it
		item.spooled = true
		return item
	}
	item, _ = f.classify(path) // opening it gives the error again
	item.Path, item.Skipped = path, false
	if item.set.Plain != "" || item.stored == nil { // only opening a set finds all its volumes
		if file, err := store.OpenIn(f.names, path, f.read); err == nil {
			item.size = file.PayloadSize()
			file.Close()
		}
	}
	return item
}

// A root is one of a walk's paths, and the items that it means.
type root struct {
	path  string
	items []Item
}

func (f finder) plan(paths []string) (roots []root) {
	for _, path := range OncePerSet(paths) {
		top := f.rootAt(path)
		if top.isRoot = true; top.isArchive() {
			top.stored = nil
		}
		items := f.expand(top)
		for i := range items {
			items[i].Root = path
		}
		markRuined(len(items), func(i int) *Item { return &items[i] })
		roots = append(roots, root{path, items})
	}
	return roots
}

// OncePerSet keeps only the first of a set's volumes, since each opens the whole
// set and a pattern such as set.vol* names them all. A path that is repeated stays.
func OncePerSet(paths []string) (kept []string) {
	f, first := finder{names: archive.New(context.Background())}, map[string]string{}
	for _, path := range paths {
		item := Item{Entry: Entry{Path: path}, finder: f}
		item.findSet()
		set := filepath.Clean(item.set.Plain)
		if first[set] = cmp.Or(first[set], path); item.set.Plain == "" || first[set] == path {
			kept = append(kept, path)
		}
	}
	return kept
}

// expand returns an item, or all that lies under it: first the files, and then each subdirectory.
func (f finder) expand(top Item) (items []Item) {
	if top.kind != subdirectory && top.kind != plainArchive {
		return []Item{top}
	}
	found, err := f.list(top.Path)
	if err != nil {
		top.Err = err
		return []Item{top}
	}
	leadsOn := func(item Item) bool { return item.kind == subdirectory || item.isArchive() }
	slices.SortFunc(found, func(a, b Item) int {
		return cmp.Or(compareBools(leadsOn(a), leadsOn(b)), compareNaturally(a.Path, b.Path))
	})
	for _, item := range found {
		items = append(items, f.expand(item)...)
	}
	if top.kind == subdirectory {
		return items
	}
	for i := 0; i < len(items) && !top.isRoot; i++ {
		items[i].stored = nil
	}
	top.Err, top.size = f.names.Ending(top.Path), 0
	return append(items, top)
}
