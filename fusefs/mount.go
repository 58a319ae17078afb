package fusefs

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/adapter"
	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report/plain"
)

// Server is a mounted tree.
type Server struct {
	point   mountPoint
	entry   host.Mount
	subject subject
	notes   []string
	mount   *adapter.Mount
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
func (s *Server) start(path string, options Options) error {
	if options.Direct && options.Write != nil {
		// The kernel would have to allow all mappings of such files, writable ones too, or none.
		options.Direct = false
		s.notes = append(s.notes, "the option direct has no effect on a writable mount, where nothing could be mapped then; O_DIRECT serves for one file")
	}
	// A file is made, or emptied, only once mounting is known to work.
	if options.Write == nil || options.Write.Mode == ingest.Append {
		if err := s.open(path, options); err != nil {
			return err
		}
	}
	if err := s.attach(path, options); err != nil {
		return err
	}
	if s.subject == nil {
		if err := s.open(path, options); err != nil {
			s.mount.Refuse(s.end)
			return err
		}
	}
	return s.mount.Serve(s.subject.Root(), s.end)
}

func (s *Server) open(path string, options Options) error {
	opened, notes, err := openSubject(path, s.point.dir, options)
	s.subject, s.notes = opened, append(s.notes, notes...)
	return err
}

// attach asks the kernel for the mount.
func (s *Server) attach(path string, o Options) (err error) {
	dir := s.point.dir
	if o.System.AutoUnmount && !IsDescriptor(dir) {
		dismiss, err := host.DetachAfterDeath(dir)
		if err != nil {
			return err
		}
		s.dismiss = dismiss
	}
	s.mount, err = adapter.Attach(dir, adapter.Options{
		Source: path, Home: folderOf(path), Handed: IsDescriptor(dir), Writable: o.Write != nil, AllowOther: o.AllowOther, Direct: o.Direct,
		UID: o.System.UID, GID: o.System.GID, Kernel: s.kernelOptions(o), Control: tree.NewReport(tree.InoControl, time.Time{}, s.describe), Log: o.Log,
	})
	s.entry, _ = host.FindMount(dir)
	return err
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
	if s.mount == nil {
		return s.close()
	}
	if err := s.Detach(); err != nil {
		return err
	}
	return s.Wait()
}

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
