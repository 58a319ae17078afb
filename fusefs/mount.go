package fusefs

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records"
)

const (
	maxRequest = 1 << 20
	// controlName is a file in the root that no listing shows. Unmount reads it.
	controlName = ".qiofs"
)

// Server is a mounted tree.
type Server struct {
	dir, home string   // the mount point, and the directory that holds the data
	made      []string // the directories made for it, innermost first
	device    string   // tells this mount from a later one at dir
	writable  bool
	cached    bool
	root      tree.Directory
	closeRoot func() error
	fuse      *fuse.Server
}

// Mount serves a file, a volume set or a directory of them at dir, which it
// makes if need be. It returns once the mount is ready. A process that uses its
// own mount can deadlock, so serve from another.
func Mount(path, dir string, options Options) (_ *Server, err error) {
	path = resolve(path)
	s := &Server{dir: resolve(dir), writable: options.Write != nil, cached: options.PageCache}
	if s.writable && s.cached {
		return nil, errors.New("a writable mount cannot use the page cache, as a commit changes files that were not written to")
	}
	defer func() {
		if err != nil {
			s.removeDirs()
		}
	}()
	if err := s.prepareDir(path); err != nil {
		return nil, err
	}
	if s.writable && options.Write.Mode != records.Append {
		// Learn whether mounting works before a file is made, or emptied.
		trial, err := s.mount(&fs.Inode{}, path, options)
		if err != nil {
			return nil, err
		}
		if err := trial.Unmount(); err != nil {
			return nil, err
		}
	}
	if s.root, s.closeRoot, err = openRoot(path, s.dir, options); err != nil {
		return nil, err
	}
	if s.home = path; !isEnsemble(s.root) {
		s.home = filepath.Dir(s.home)
	}
	if s.fuse, err = s.mount(&inode{server: s, node: s.root}, path, options); err != nil {
		return nil, errors.Join(err, s.closeRoot())
	}
	mount, _ := findMount(s.dir)
	s.device = mount.device
	return s, nil
}

func isEnsemble(root tree.Directory) bool {
	_, is := root.(*ensembleDir)
	return is
}

func (s *Server) prepareDir(path string) error {
	if isWithin(path, s.dir) {
		return fmt.Errorf("%s: mounting there would hide %s itself: choose another directory", s.dir, path)
	}
	_, mounted := findMount(s.dir)
	switch info, err := os.Stat(s.dir); {
	case errors.Is(err, syscall.ENOTCONN) || mounted && isStale(s.dir):
		return fmt.Errorf("%s: a stale mount is there, whose server is gone: clear it with `qiofs unmount %[1]s`", s.dir)
	case mounted:
		return fmt.Errorf("%s: it is already mounted: choose another directory, or run `qiofs unmount %[1]s`", s.dir)
	case errors.Is(err, os.ErrNotExist):
		return s.makeDir(s.dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s: expected a directory to mount on, found a file", s.dir)
	default:
		return err
	}
}

func (s *Server) makeDir(dir string) error {
	if _, err := os.Lstat(filepath.Dir(dir)); errors.Is(err, os.ErrNotExist) {
		if err := s.makeDir(filepath.Dir(dir)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	err := os.Mkdir(dir, 0o755)
	if err == nil {
		s.made = slices.Insert(s.made, 0, dir)
	}
	return err
}

func (s *Server) removeDirs() {
	for _, dir := range s.made {
		_ = syscall.Rmdir(dir) // if it is no longer empty, it is no longer ours
	}
}

func (s *Server) mount(root fs.InodeEmbedder, source string, options Options) (*fuse.Server, error) {
	logger := options.Log
	if logger == nil {
		logger = log.New(io.Discard, "", 0)
	}
	var flags []string
	if !s.writable {
		flags = append(flags, "ro")
	}
	if options.AllowOther {
		flags = append(flags, "default_permissions")
	}
	server, err := fs.Mount(s.dir, root, &fs.Options{
		RootStableAttr: &fs.StableAttr{Ino: tree.InoRoot}, NullPermissions: true, Logger: logger,
		MountOptions: fuse.MountOptions{
			FsName: source, Name: "qiofs", Options: flags, AllowOther: options.AllowOther, Logger: logger,
			MaxWrite: maxRequest, DirectMount: true, DisableXAttrs: true, DisableReadDirPlus: true,
			DisableSplice:     true, // it fails for replies of this size
			ExtraCapabilities: extraCapabilities,
		},
	})
	if err != nil {
		return nil, fmt.Errorf("%s: cannot mount: %w", s.dir, explain(err, options))
	}
	return server, nil
}

// explain finds the cause of a failed mount, and its cure.
func explain(err error, options Options) error {
	const noMount = "; `qiofs cat` and `qiofs convert` need no mount"
	device, deviceErr := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if deviceErr == nil {
		device.Close()
	}
	err = errors.New(strings.TrimSpace(err.Error())) // go-fuse ends some with a newline
	switch _, helperErr := fusermount(); {
	case errors.Is(deviceErr, os.ErrNotExist):
		return errors.New("/dev/fuse is missing: run `sudo modprobe fuse`, or start the container with `--device /dev/fuse --cap-add SYS_ADMIN`" + noMount)
	case helperErr != nil:
		return errors.New("fusermount3 is missing: install the package fuse3" + noMount)
	case deviceErr != nil:
		return fmt.Errorf("%w: ask for it to be given mode 0666"+noMount, deviceErr)
	case options.AllowOther:
		return fmt.Errorf("%w; --allow-other needs the line user_allow_other in /etc/fuse.conf", err)
	default:
		return fmt.Errorf("%w; you need write access to the directory, and in a container `--cap-add SYS_ADMIN`"+noMount, err)
	}
}

func fusermount() (path string, err error) {
	for _, name := range []string{"fusermount3", "fusermount", "/bin/fusermount3"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	return path, err
}

// Wait returns once the tree has been unmounted, from here or elsewhere, and its file is closed.
func (s *Server) Wait() error {
	s.fuse.Wait()
	defer s.removeDirs()
	return s.closeRoot()
}

// Detach unmounts the tree. Programs that still use it are served until they have done.
// Staged files stay on disk.
func (s *Server) Detach() error {
	if mount, _ := findMount(s.dir); mount.device != s.device {
		return nil // it is detached already, and what is there now is not ours
	}
	return unmount(s.dir, true)
}

type control struct {
	PID    int      `json:"pid"`
	Staged []string `json:"staged"`
}

func (s *Server) control() tree.Node {
	return tree.NewReport(tree.InoControl, time.Time{}, func() ([]byte, error) {
		c := control{PID: os.Getpid()}
		if s.writable {
			c.Staged = tree.Of(s.root).Staged()
		}
		return plain.JSON(c)
	})
}
