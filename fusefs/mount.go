package fusefs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/plain"
)

const (
	maxRequest = 1 << 20
	// maxBackground is the reads of cached files that may be under way at once.
	// Each sequential reader keeps one waiting, and the kernel's default is 12.
	maxBackground = 128
	// controlName is a file in the root that no listing shows. Unmount reads it.
	controlName = ".qiofs"
)

// Server is a mounted tree.
type Server struct {
	point   mountPoint
	entry   host.Mount
	subject subject
	notes   []string
	adapter *adapter
	fuse    *fuse.Server
	dismiss func() // ends the watch of AutoUnmount
}

// Mount serves a file, a volume set or a directory of them at dir, which it
// makes if need be. It returns once the mount is ready. A process that uses its
// own mount can deadlock, so serve from another.
func Mount(path, dir string, options Options) (*Server, error) {
	s := &Server{point: mountPoint{dir: host.Resolve(dir)}, dismiss: func() {}}
	path = host.Resolve(path)
	needed := []string{path, options.Read.CacheDir}
	if options.Write != nil {
		needed = append(needed, stage.DirOf(path))
	}
	err := s.point.prepare(needed...)
	if err == nil {
		err = s.start(path, options)
	}
	if err != nil {
		return nil, errors.Join(err, s.abandon())
	}
	return s, nil
}

// start mounts once. Whoever finds the mount early waits until the tree is whole.
func (s *Server) start(path string, options Options) (err error) {
	s.adapter = &adapter{options: options, home: path, control: tree.NewReport(tree.InoControl, time.Time{}, s.describe)}
	if !isDirectory(path) {
		s.adapter.home = filepath.Dir(path)
	}
	root := &inode{adapter: s.adapter, node: absent{}}
	open := func() error {
		opened, notes, err := openSubject(path, s.point.dir, options)
		if err == nil {
			s.subject, s.notes, root.node = opened, append(s.notes, notes...), opened.Root()
		}
		return err
	}
	// A file is made, or emptied, only once mounting is known to work.
	mountsFirst := options.Write != nil && options.Write.Mode != ingest.Append
	if !mountsFirst {
		if err := open(); err != nil {
			return err
		}
	}
	if options.System.AutoUnmount {
		dismiss, err := host.DetachAfterDeath(s.point.dir)
		if err != nil {
			return err
		}
		s.dismiss = dismiss
	}
	if err := s.attach(root, path, options); err != nil {
		return err
	}
	if mountsFirst {
		err = open()
	}
	go s.fuse.Serve()
	if err != nil {
		return err
	}
	return s.fuse.WaitMount()
}

// attach asks the kernel for the mount. Requests wait until the server starts.
func (s *Server) attach(root *inode, source string, options Options) (err error) {
	logger := cmp.Or(options.Log, log.New(io.Discard, "", 0))
	bridge := fs.NewNodeFS(root, &fs.Options{RootStableAttr: &fs.StableAttr{Ino: tree.InoRoot}, NullPermissions: true, Logger: logger})
	s.fuse, err = fuse.NewServer(bridge, s.point.dir, &fuse.MountOptions{
		FsName: source, Name: host.Subtype, Options: s.kernelOptions(options), AllowOther: options.AllowOther, Logger: logger,
		MaxWrite: maxRequest, MaxBackground: maxBackground, DirectMount: true, DisableXAttrs: true, DisableReadDirPlus: true,
		DisableSplice:            true, // it fails for replies of this size
		ExplicitDataCacheControl: true, // or each read of a cached file would ask for its attributes
		ExtraCapabilities:        capabilities(options.Write != nil),
	})
	if err != nil {
		return fmt.Errorf("%s: cannot mount: %w", s.point.dir, host.ExplainMountFailure(err, options.AllowOther))
	}
	s.entry, _ = host.FindMount(s.point.dir)
	return nil
}

func (s *Server) kernelOptions(options Options) (words []string) {
	system := options.System
	labelled := system.Context != "" && host.HasSELinux()
	if system.Context != "" && !labelled {
		s.notes = append(s.notes, "the option context has no effect, as SELinux is off")
	}
	for word, isWanted := range map[string]bool{
		"ro": options.Write == nil, "default_permissions": options.AllowOther,
		"noexec": system.NoExec, "sync": system.Sync, `context="` + system.Context + `"`: labelled,
	} {
		if isWanted {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return words
}

// abandon undoes as much as a failed Mount has done.
func (s *Server) abandon() error {
	if s.fuse == nil {
		return s.close()
	}
	if err := s.Detach(); err != nil {
		return err
	}
	return s.Wait()
}

// absent is the root of a mount whose file could not be made.
type absent struct{}

func (absent) Stat() (tree.Attributes, error)                { return tree.Attributes{}, syscall.ENOENT }
func (absent) Lookup(string, tree.Caller) (tree.Node, error) { return nil, syscall.ENOENT }
func (absent) List() ([]tree.Entry, error)                   { return nil, syscall.ENOENT }

// Notes returns what the user should know of the mount, such as an option that had no effect.
func (s *Server) Notes() []string { return slices.Clone(s.notes) }

// Wait returns once the tree has been unmounted, from here or elsewhere, and its file is closed.
func (s *Server) Wait() error {
	s.fuse.Wait()
	return s.close()
}

func (s *Server) close() error {
	defer s.point.remove()
	defer s.dismiss()
	if s.subject == nil {
		return nil
	}
	return s.subject.Close()
}

// Detach unmounts the tree. Programs that still use it are served until they have done.
// Staged files stay on disk.
func (s *Server) Detach() error {
	if now, _ := host.FindMount(s.point.dir); now.Device != s.entry.Device {
		return nil // it is detached already, and what is there now is not ours
	}
	return host.Detach(s.point.dir)
}

// control is what the server tells Unmount.
type control struct {
	PID    int      `json:"pid"`
	Staged []string `json:"staged"`
}

func (s *Server) describe() ([]byte, error) {
	c := control{PID: os.Getpid()}
	if t, isWritten := s.subject.(*tree.Tree); isWritten {
		c.Staged = t.Staged()
	}
	return plain.JSON(c)
}
