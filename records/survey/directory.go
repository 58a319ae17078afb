package survey

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/store"
)

// Directory is the names in a directory, sorted by what they are.
type Directory struct {
	// Files are the lattice files, known by their contents. A volume set appears once,
	// by its plain name, or by its master volume's if another file has that name.
	// A file that cannot be read is here too, so that opening it tells why.
	Files []string
	// Others are the remaining files, and links that lead nowhere.
	Others []string
	// Subdirectories include archives.
	Subdirectories []string
}

// Survey looks at the start of each file in a directory or an archive. It leaves out what qiofs itself keeps there while it writes.
func Survey(dir string, read store.Options) (found Directory, err error) {
	items, err := finder{names: archive.New(context.Background()), read: read}.list(dir)
	for _, item := range items {
		switch name := filepath.Base(item.Path); {
		case item.kind == subdirectory || item.isArchive():
			found.Subdirectories = append(found.Subdirectories, name)
		case item.kind != present:
		case item.Skipped:
			found.Others = append(found.Others, name)
		default:
			found.Files = append(found.Files, name)
		}
	}
	slices.Sort(found.Files)
	return found, err
}

// A finder tells what paths lead to.
type finder struct {
	names archive.Names
	read  store.Options // they may give a type to files that have no header
}

// A listing gathers the items of one directory.
type listing struct {
	finder
	dir   string
	items []Item
	sets  map[string]int // where each is in items
}

func (f finder) list(dir string) ([]Item, error) {
	children, err := f.names.List(dir)
	l := listing{finder: f, dir: dir, sets: map[string]int{}}
	for i := 0; i < len(children) && err == nil; i++ {
		child := children[i]
		path := archive.Join(dir, child.Name)
		switch {
		case l.addOwn(path, child):
		case !child.IsDirectory:
			_, err = l.addFile(path)
		case qio.IsVolumeDirectory(child.Name):
			err = l.addVolumeDirectory(path)
		default:
			l.items = append(l.items, Item{Entry: Entry{Path: path}, kind: subdirectory})
		}
	}
	if err != nil {
		return nil, err
	}
	return l.items, nil
}

// addFile adds a file, or its set, if that belongs in this directory. It fails only
// for want of descriptors or by an interruption, which say nothing of the file.
func (l *listing) addFile(path string) (added bool, err error) {
	item, err := l.classify(path)
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, context.Canceled) {
		return false, err
	}
	if home := filepath.Dir(item.Path); home != filepath.Clean(l.dir) {
		// A set that goes by its master's name is listed in vol0000, but a manifest needs the other volumes too.
		if item.Path != item.set.Plain && filepath.Dir(path) == filepath.Clean(l.dir) {
			item.Path, item.Skipped, item.kind = path, true, auxiliary
			l.items = append(l.items, item)
		}
		return false, nil
	}
	if i, isKnown := l.sets[item.set.Plain]; isKnown {
		l.items[i].absorb(item)
		return true, nil
	}
	if item.set.Plain != "" {
		l.sets[item.set.Plain] = len(l.items)
	}
	l.items = append(l.items, item)
	return true, nil
}

// addVolumeDirectory adds the sets that have a volume in a directory named volNNNN, and the directory if it holds more.
func (l *listing) addVolumeDirectory(dir string) error {
	names, volumes := l.names.Names(dir), 0 // one that cannot be listed is a subdirectory, whose own listing says why
	for _, name := range names {
		added, err := l.addFile(filepath.Join(dir, name))
		if err != nil {
			return err
		} else if added {
			volumes++
		}
	}
	if volumes == 0 || volumes < len(names) {
		l.items = append(l.items, Item{Entry: Entry{Path: dir}, kind: subdirectory})
	}
	return nil
}

// Each writable mount stages in a folder that is named for its time and its process.
var stagingArea = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}-\d+$`)

// addOwn deals with what qiofs keeps beside a file that it writes, and reports whether the child is such.
func (l *listing) addOwn(path string, child archive.Child) bool {
	ending := filepath.Ext(child.Name)
	stem, isHidden := strings.CutPrefix(strings.TrimSuffix(child.Name, ending), ".")
	owner := archive.Join(l.dir, stem)
	switch {
	case strings.HasPrefix(child.Name, ".qiofs-"):
		if !child.IsDirectory {
			l.items = append(l.items, Item{Entry: Entry{Path: path, Skipped: true}, kind: auxiliary})
		}
	case child.IsDirectory && ending == ".staged":
		areas, err := l.names.List(path)
		return err == nil && !slices.ContainsFunc(areas, func(c archive.Child) bool { return !stagingArea.MatchString(c.Name) })
	case isHidden && ending == ".parts" && child.IsDirectory:
		if _, isSet := qio.FindSet(owner); !isSet && !l.names.Exists(owner) && JobAt(context.Background(), owner) != nil {
			l.items = append(l.items, Item{Entry: Entry{Path: owner}, finder: l.finder, kind: absent})
		}
	case isHidden && ending == ".rewrite":
		if !l.names.Exists(owner) {
			err := fmt.Errorf("%s: it is missing, and an edit that was interrupted left its only copy: rename %s to it", owner, path)
			l.items = append(l.items, Item{Entry: Entry{Path: owner, Err: err}, kind: absent})
		}
	default:
		return isHidden && (ending == ".lock" || ending == ".jobs")
	}
	return true
}
