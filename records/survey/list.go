package survey

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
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
	Others         []string
	Subdirectories []string
}

// Survey looks at the start of each file in a directory. It leaves out what qiofs itself keeps there while it writes.
func Survey(dir string) (Directory, error) {
	var found Directory
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case err != nil || isScratch(entry):
		case !entry.IsDir():
			err = found.addFile(path)
		case qio.IsVolumeDirectory(entry.Name()):
			err = found.addVolumeDirectory(path)
		default:
			found.Subdirectories = append(found.Subdirectories, entry.Name())
		}
	}
	if err != nil {
		return Directory{}, err
	}
	slices.Sort(found.Files)
	found.Files = slices.Compact(found.Files)
	return found, nil
}

// isScratch recognises temporary files, a mount's staging, an edit, a lock and the receipts of jobs.
func isScratch(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, ".qiofs-") || entry.IsDir() && strings.HasSuffix(name, ".staged") ||
		name[0] == '.' && slices.Contains([]string{".rewrite", ".lock", ".jobs"}, filepath.Ext(name))
}

func (d *Directory) addFile(path string) error {
	name, known, err := listedName(path)
	if !known {
		d.Others = append(d.Others, filepath.Base(path))
	} else if filepath.Dir(name) == filepath.Dir(path) {
		d.Files = append(d.Files, filepath.Base(name))
	}
	return err
}

// addVolumeDirectory adds the sets that have a volume in a directory named volNNNN, and the directory if it holds more.
func (d *Directory) addVolumeDirectory(dir string) error {
	entries, _ := os.ReadDir(dir) // one that cannot be listed is a subdirectory, whose own survey says why
	volumes := 0
	for _, entry := range entries {
		name, _, err := listedName(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		if filepath.Dir(name) != dir {
			d.Files = append(d.Files, entry.Name())
			volumes++
		}
	}
	if volumes == 0 || volumes < len(entries) {
		d.Subdirectories = append(d.Subdirectories, filepath.Base(dir))
	}
	return nil
}

// OncePerSet keeps only the first of a set's volumes, since each opens the whole
// set and a pattern such as set.vol* names them all. A path that is repeated stays.
func OncePerSet(paths []string) (kept []string) {
	first := map[string]string{}
	for _, path := range paths {
		set, _, _ := listedName(path) // opening it gives any error again
		if set != path {
			set = filepath.Clean(set)
			first[set] = cmp.Or(first[set], path)
			if first[set] != path {
				continue
			}
		}
		kept = append(kept, path)
	}
	return kept
}

// listedName returns one name for all volumes of a set, and any other file's own
// path. It fails only for want of descriptors, which says nothing of the file.
func listedName(path string) (name string, known bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return path, false, nil //nolint:nilerr // a link that leads nowhere
	}
	file, err := disk.OpenContents(path)
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return path, true, err
	} else if err != nil {
		return path, true, nil //nolint:nilerr // opening it gives the error again
	}
	defer file.Close()
	set, isVolume := qio.SetOf(file)
	if !isVolume {
		_, err := store.Recognise(file)
		return path, !errors.Is(err, errs.ErrNotQIO), nil
	}
	if disk.Exists(set.Plain) {
		return set.Path(0), true, nil
	}
	return set.Plain, true, nil
}
