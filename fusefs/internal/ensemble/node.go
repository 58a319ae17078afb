package ensemble

import (
	"errors"
	"hash/maphash"
	"path"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/survey"
)

// A location is a path in the tree of a member.
type location struct {
	ensemble *Ensemble
	file     string
	inner    string // "" for the root of the tree
}

// with runs a function on the node that is there now, which must be of the kind N.
func with[N tree.Node](l location, use func(*version, N) error) error {
	return l.ensemble.use(l.file, func(v *version) error {
		found, err := tree.Walk(v.root, strings.FieldsFunc(l.inner, func(r rune) bool { return r == '/' }))
		if err != nil {
			return err
		}
		if n, isKind := found.(N); isKind {
			return use(v, n)
		}
		return syscall.ESTALE
	})
}

// A memberDir is a directory of whatever version its file has.
type memberDir struct {
	location
	ino uint64
}

func (e *Ensemble) memberRoot(file string) memberDir {
	return memberDir{location{ensemble: e, file: file}, e.numbers.ofTree(file) | tree.InoRoot}
}

func (d memberDir) Stat() (a tree.Attributes, err error) {
	if d.inner == "" && !d.ensemble.single { // listing an ensemble indexes none of its files
		modified := survey.Modified(d.file)
		if modified.IsZero() { // no file has the plain name of a set
			modified = survey.Modified(path.Dir(d.file))
		}
		return tree.NewAttributes(d.ino, tree.ReadOnlyDirMode, modified), nil
	}
	err = with(d.location, func(_ *version, dir tree.Directory) (err error) { a, err = dir.Stat(); return err })
	// In another version the same number may stand for another name.
	a.Ino, a.Gen = d.ino, maphash.String(seed, d.inner)
	return a, err
}

func (d memberDir) base() uint64 { return d.ino >> tree.InoBits << tree.InoBits }

func (d memberDir) List() (entries []tree.Entry, err error) {
	err = with(d.location, func(v *version, dir tree.Directory) (err error) {
		entries, err = dir.List()
		for i, entry := range entries {
			if entry.IsDir {
				entries[i].Ino |= d.base()
			} else {
				entries[i].Ino |= v.base
			}
		}
		return err
	})
	return entries, err
}

func (d memberDir) Lookup(name string, _ tree.Caller) (found tree.Node, err error) {
	child := d.location
	child.inner = path.Join(d.inner, name)
	err = with(child, func(v *version, n tree.Node) error {
		a, err := n.Stat()
		if _, isDir := n.(tree.Directory); isDir {
			found = memberDir{child, d.base() | a.Ino}
		} else {
			found = &File{child, v.identify(a, child)}
		}
		return err
	})
	return found, err
}

// identify gives a regular file an identity that no file of another opening has.
func (v *version) identify(a tree.Attributes, at location) tree.Attributes {
	a.Ino |= v.base
	a.Gen = mix(a.Gen, v.serial, maphash.Comparable(seed, at))
	return a
}

// A File is a regular file of one version of a member.
type File struct {
	location
	attributes tree.Attributes
}

// Stat tells of the version that was looked up, so that its readers keep their size.
func (f *File) Stat() (tree.Attributes, error) {
	a := f.attributes
	if a.Volatile {
		// A report is made anew for each use. If it is gone, its last size stays.
		_ = with(f.location, func(_ *version, n tree.Regular) error {
			now, err := n.Stat()
			a.Size = now.Size
			return err
		})
	}
	return a, nil
}

// Open fails with ESTALE if the file has changed, or was closed and opened again.
func (f *File) Open() (tree.Reader, error) {
	return f.open(func(now tree.Attributes) bool {
		return now.Volatile || now.Ino == f.attributes.Ino && now.Gen == f.attributes.Gen
	})
}

// OpenLatest opens whatever version there is, if it has the size that Stat tells.
// It is for a file that changes faster than it can be looked up and opened,
// as under a run of appends. What it reads must not be cached under this identity.
func (f *File) OpenLatest() (tree.Reader, error) {
	return f.open(func(now tree.Attributes) bool { return now.Size == f.attributes.Size })
}

func (f *File) open(accepts func(now tree.Attributes) bool) (r tree.Reader, err error) {
	// The tree has its own identities, which may move on between the walk and the open.
	for range 8 {
		raced := false
		err = with(f.location, func(v *version, n tree.Regular) error {
			now, err := n.Stat()
			if err != nil {
				return err
			}
			if !accepts(v.identify(now, f.location)) {
				return syscall.ESTALE
			}
			r, err = n.Open()
			raced = errors.Is(err, syscall.ESTALE)
			return err
		})
		if !raced {
			break
		}
	}
	return r, err
}
