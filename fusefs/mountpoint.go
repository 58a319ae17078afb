package fusefs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Resolve returns an absolute path with no links. It does not fail on a file that is missing or a mount that is stale.
func Resolve(path string) string { return host.Resolve(path) }

var descriptorPath = regexp.MustCompile(`^/dev/fd/[1-9]\d*$`)

// IsDescriptor reports whether a mount point is /dev/fd/N: an open /dev/fuse,
// which another program such as Apptainer has mounted, and will unmount.
func IsDescriptor(dir string) bool { return descriptorPath.MatchString(dir) }

// A mountPoint is the directory that a mount covers.
type mountPoint struct {
	dir         string
	clearsStale bool
	made        []string // the directories made for it, innermost first
}

// prepare makes the directory if need be. It refuses one that would hide a
// path that the server needs, since the server would then wait for itself.
func (p *mountPoint) prepare(needed ...string) error {
	if IsDescriptor(p.dir) {
		return host.CheckDevice(p.dir)
	}
	for _, path := range needed {
		if path != "" && host.IsWithin(host.ResolveOutside(path, p.dir), p.dir) {
			return fmt.Errorf("%s: mounting there would hide %s itself: choose another directory", p.dir, path)
		}
	}
	_, mounted := host.FindMount(p.dir)
	isStale := mounted && host.IsStale(p.dir)
	if isStale && p.clearsStale {
		return host.Detach(p.dir)
	}
	unmount := fmt.Sprintf(advice.Unmount.String(), p.dir)
	switch info, err := os.Stat(p.dir); {
	case isStale || errors.Is(err, syscall.ENOTCONN):
		return fmt.Errorf("%s: a stale mount is there, whose server is gone: %v", p.dir, unmount)
	case mounted:
		return fmt.Errorf("%s: it is already mounted: choose another directory, or %v", p.dir, unmount)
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
		if err := p.make(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	err := os.Mkdir(dir, 0o755)
	if errors.Is(err, os.ErrExist) {
		return nil // another host of the job was quicker
	}
	// Removing a directory ends the mounts that other hosts have on it.
	if err == nil && !host.IsShared(dir) {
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
