package fusefs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/payload"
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
	dismiss func()          // ends the watch of AutoUnmount
	ended   context.Context // by the unmount, or by giving up a descriptor
	end     func()
}

// Mount serves a file, a volume set or a directory of them at dir, which it
// makes if need be. It returns once the mount is ready. A process that uses its
// own mount can deadlock, so serve from another. For dir, see also [IsDescriptor].
func Mount(path, dir string, options Options) (*Server, error) {
	if !IsDescriptor(dir) {
		dir = host.Resolve(dir)
	}
	s := &Server{point: mountPoint{dir: dir, clearsStale: options.System.AutoUnmount}, dismiss: func() {}}
	s.ended, s.end = context.WithCancel(context.Background())
	if path != "-" || options.Write != nil { // standard input has no other name
		path = host.Resolve(path)
	}
	needed := []string{path, payload.ProofDir(options.Read.CacheDir), options.Read.CacheDir}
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
	if options.Direct && options.Write != nil {
		// The kernel would have to allow all mappings of such files, writable ones too, or none.
		options.Direct = false
		s.notes = append(s.notes, "the option direct has no effect on a writable mount, where nothing could be mapped then; O_DIRECT serves for one file")
	}
	s.adapter = &adapter{options: options, home: folderOf(path), control: tree.NewReport(tree.InoControl, time.Time{}, s.describe)}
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
	if options.System.AutoUnmount && !IsDescriptor(s.point.dir) {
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
	go func() { s.fuse.Serve(); s.end() }()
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
		MaxWrite: maxRequest, MaxBackground: maxBackground, DirectMount: !IsDescriptor(s.point.dir), DisableXAttrs: true, DisableReadDirPlus: true,
		DisableSplice:            true, // it fails for replies of this size
		ExplicitDataCacheControl: true, // or each read of a cached file would ask for its attributes
		ExtraCapabilities:        capabilities(options.Write != nil),
	})
	if err != nil {
		return fmt.Errorf("%s: cannot mount: %w", s.point.dir, host.ExplainMountFailure(err, s.point.dir, options.AllowOther))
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
	<-s.ended.Done()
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

// Unmount ends the mount, and refuses if a program uses it. Staged files stay on disk.
func (s *Server) Unmount() error {
	_, _ = awaitReleases(func() (control, error) { return control{Staged: s.Staged()}, nil })
	return s.unmount(host.Unmount)
}

// Detach is Unmount, but programs that still use the tree are served until they have done.
func (s *Server) Detach() error { return s.unmount(host.Detach) }

func (s *Server) unmount(how func(dir string) error) error {
	if IsDescriptor(s.point.dir) {
		s.end() // only its maker can unmount it
		return nil
	}
	if now, _ := host.FindMount(s.point.dir); now.Device != s.entry.Device {
		return nil // it is detached already, and what is there now is not ours
	}
	return how(s.point.dir)
}

// Interrupt makes all commits fail, and returns once those under way have cleaned up. Their files stay staged.
func (s *Server) Interrupt() {
	if t, isWritten := s.subject.(*tree.Tree); isWritten {
		t.Interrupt()
	}
}

// Staged says what was written but is not in the file, a line for each thing. It waits for a commit that is under way.
func (s *Server) Staged() []string {
	if t, isWritten := s.subject.(*tree.Tree); isWritten {
		return t.Staged()
	}
	return nil
}

// control is what the server tells Unmount.
type control struct {
	PID    int      `json:"pid"`
	Staged []string `json:"staged"`
}

func (s *Server) describe() ([]byte, error) {
	return plain.JSON(control{os.Getpid(), s.Staged()})
}
