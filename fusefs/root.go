package fusefs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/fusefs/internal/ensemble"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A subject is what a mount or an Excerpt shows: an ensemble, or the tree of one file.
type subject interface {
	Root() tree.Directory
	Notes() []string
	Close() error
}

// isDirectory counts an archive as one.
func isDirectory(path string) bool { return survey.IsDirectory(context.Background(), path) }

// openSubject opens what Mount shows at dir, and returns what the user should be told of it.
func openSubject(path, dir string, options Options) (_ subject, notes []string, _ error) {
	if IsDescriptor(dir) {
		dir = ""
	}
	switch {
	case options.Write != nil && isDirectory(path):
		return nil, nil, cmp.Or(survey.CheckWritable(path), fmt.Errorf("%s: a directory of files is always read-only: to write, mount one file", path))
	case options.Write != nil:
		t, err := tree.Open(path, options.tree(dir))
		if err != nil {
			return nil, nil, err
		}
		return t, append(t.Notes(), ildgNotes(t.File(), packing.Packaging(options.Write.Packaging))...), nil
	case isDirectory(path):
		if options.Read.Extents != nil || options.Read.WordSize != 0 {
			notes = []string{advice.ReadingHints.String() + " have no effect on files whose own metadata is sound; each such file's status says so"}
		}
		e := ensemble.OpenDirectory(path, options.tree(dir))
		return e, append(notes, e.Notes()...), nil
	default:
		e, err := ensemble.OpenFile(path, options.tree(dir))
		if err != nil {
			return nil, nil, err
		}
		return e, e.Notes(), nil
	}
}

// ildgNotes says at once what would otherwise show only after the first commit.
func ildgNotes(file *store.File, p packing.Packaging) []string {
	if dimensions := len(file.Extents()); p.WantsILDG() && dimensions != 0 && dimensions != 4 {
		return []string{fmt.Sprintf("%v and %v have no effect: ILDG is for four dimensions, and the lattice is %s", advice.OptionILDG, advice.OptionLFN, file.Extents())}
	}
	return nil
}

// folderOf returns the directory on disk that a path is, or lies in.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() || path == filepath.Dir(path) {
		return path
	}
	return folderOf(filepath.Dir(path))
}
