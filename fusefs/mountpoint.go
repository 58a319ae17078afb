package fusefs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

// A mountPoint is the directory that a mount covers.
type mountPoint struct {
	dir  string
	made []string // the directories made for it, innermost first
}

// prepare makes the directory if need be. It refuses one that would hide a
// path that the server needs, since the server would then wait for itself.
func (p *mountPoint) prepare(needed ...string) error {
	for _, path := range needed {
		if path != "" && host.IsWithin(host.ResolveOutside(path, p.dir), p.dir) {
			return fmt.Errorf("%s: mounting there would hide %s itself: choose another directory", p.dir, path)
		}
	}
	_, mounted := host.FindMount(p.dir)
	switch info, err := os.Stat(p.dir); {
	case errors.Is(err, syscall.ENOTCONN) || mounted && host.IsStale(p.dir):
		return fmt.Errorf("%s: a stale mount is there, whose server is gone: clear it with `qiofs unmount %[1]s`", p.dir)
	case mounted:
		return fmt.Errorf("%s: it is already mounted: choose another directory, or run `qiofs unmount %[1]s`", p.dir)
	case errors.Is(err, os.ErrNotExist):
		return p.make(p.dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s: expected a directory to mount on, found a file", p.dir)
	default:
		return err
	}
}

func (p *mountPoint) make(dir string) error {
	if _, err := os.Lstat(filepath.Dir(dir)); errors.Is(err, os.ErrNotExist) {
		if err := p.make(filepath.Dir(dir)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	err := os.Mkdir(dir, 0o755)
	if err == nil {
		p.made = slices.Insert(p.made, 0, dir)
	}
	return err
}

// remove takes away the directories that prepare made.
func (p *mountPoint) remove() {
	for _, dir := range p.made {
		_ = syscall.Rmdir(dir) // if it is no longer empty, it is no longer ours
	}
}
