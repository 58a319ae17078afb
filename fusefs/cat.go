package fusefs

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/ensemble"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// Cat writes one file of the tree, such as "records/0000/payload", with no mount.
// If a payload's checksum is wrong, it fails before the last bytes.
func Cat(w io.Writer, file, name string, options Options) error {
	return withReader(file, name, options, func(r tree.Reader) error { return tree.Copy(w, r) })
}

// CatNode writes one node's slice of a field's payload. The last node's slice waits for the
// whole record to be verified, so the nodes cannot all succeed on a damaged one.
func CatNode(w io.Writer, file, name string, node int, options Options) error {
	return withReader(file, name, options, func(r tree.Reader) error {
		if err := tree.CopyNode(w, r, node); err != nil {
			return fmt.Errorf("%s: %s: %w", file, name, err)
		}
		return nil
	})
}

func withReader(file, name string, options Options, use func(tree.Reader) error) error {
	opened, err := openOnce(file, options)
	if err != nil {
		return err
	}
	defer opened.Close() //nolint:errcheck // nothing was written
	found, err := walk(opened.Root(), strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' }))
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
		return errAbsent(opened, file, name)
	} else if err != nil {
		return err
	}
	if options.Note != nil {
		for _, note := range opened.Notes() {
			options.Note(note)
		}
	}
	f, isRegular := found.(tree.Regular)
	if !isRegular {
		return fmt.Errorf("%s: %s is a directory; name a file in it%s", file, name, firstIn(found.(tree.Directory)))
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return use(r)
}

// openOnce opens a file, a volume set or a directory of them for reading, and does not follow changes.
func openOnce(file string, options Options) (subject, error) {
	options.Write = nil
	if isDirectory(file) {
		return ensemble.OpenDirectory(file, options.tree("")), nil
	}
	return tree.Open(file, options.tree(""))
}

// errAbsent blames the file's damage, if it has any, since records past that are not in the tree.
func errAbsent(opened subject, file, name string) error {
	if t, isFile := opened.(*tree.Tree); isFile && len(t.File().Damage()) > 0 {
		return fmt.Errorf("%w; what is intact has no %s", t.File().Damage()[0], name)
	}
	return fmt.Errorf("%s: its tree has no %s; `qiofs ls` lists the records, and a path looks like records/0000/payload", file, name)
}

// walk is tree.Walk for a path that a person typed, in which 3 serves for 0003.
func walk(from tree.Node, names []string) (tree.Node, error) {
	for _, name := range names {
		child, err := tree.Walk(from, []string{name})
		for _, padded := range paddings(name) {
			if errors.Is(err, syscall.ENOENT) {
				child, err = tree.Walk(from, []string{padded})
			}
		}
		if err != nil {
			return nil, err
		}
		from = child
	}
	return from, nil
}

// paddings spells a name that begins with a number in each width that a tree may use.
func paddings(name string) (names []string) {
	rest := strings.TrimLeft(name, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(name, rest))
	for width := 4; err == nil && width <= 9; width++ {
		names = append(names, fmt.Sprintf("%0*d%s", width, n, rest))
	}
	return names
}

func firstIn(dir tree.Directory) string {
	if entries, _ := dir.List(); len(entries) > 0 {
		return ", such as " + entries[0].Name
	}
	return ""
}
