package adapter

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

const (
	maxRequest = 1 << 20
	// maxBackground is the reads of cached files that may be under way at once.
	// Each sequential reader keeps one waiting, and the kernel's default is 12.
	maxBackground = 128
	// ControlName is a file in the root that no listing shows.
	ControlName = ".qiofs"
)

// Options say how to mount.
type Options struct {
	Source string // what the mount table shows
	Home   string // the directory that holds the data
	// Handed means that the mount point is /dev/fd/N, which another program has mounted.
	Handed               bool
	Writable, AllowOther bool
	// Direct keeps payloads out of the page cache.
	Direct bool
	// UID and GID, if not nil, are shown as the owner of every file.
	UID, GID *uint32
	// Kernel has the options of mount(2).
	Kernel  []string
	Control tree.Node   // the file ControlName
	Log     *log.Logger // may be nil
}

// A Mount is what the inodes of one mount share.
type Mount struct {
	options Options
	root    *inode
	server  *fuse.Server
	retries retries
	roster  roster
}

// Attach asks the kernel for a mount. Requests wait until Serve.
func Attach(dir string, o Options) (_ *Mount, err error) {
	m := &Mount{options: o}
	m.root = &inode{mount: m, node: absent{}}
	logger := cmp.Or(o.Log, log.New(io.Discard, "", 0))
	bridge := fs.NewNodeFS(m.root, &fs.Options{RootStableAttr: &fs.StableAttr{Ino: tree.InoRoot}, NullPermissions: true, Logger: logger})
	m.server, err = fuse.NewServer(bridge, dir, &fuse.MountOptions{
		FsName: o.Source, Name: host.Subtype, Options: o.Kernel, AllowOther: o.AllowOther, Logger: logger,
		MaxWrite: maxRequest, MaxBackground: maxBackground, DirectMount: !o.Handed, DisableXAttrs: true, DisableReadDirPlus: true,
		DisableSplice:            true, // it fails for replies of this size
		ExplicitDataCacheControl: true, // or each read of a cached file would ask for its attributes
		ExtraCapabilities:        capabilities(o.Writable),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: cannot mount: %w", dir, host.ExplainMountFailure(err, dir, o.AllowOther))
	}
	return m, nil
}

// Serve answers requests in the background, and calls ended after the unmount. It returns once the mount is ready.
func (m *Mount) Serve(root tree.Directory, ended func()) error {
	m.root.node = root
	go m.loop(ended)
	return m.server.WaitMount()
}

// Refuse takes the place of Serve if there is nothing to show. Requests fail, so that the mount can be undone.
func (m *Mount) Refuse(ended func()) { go m.loop(ended) }

func (m *Mount) loop(ended func()) {
	m.server.Serve()
	ended()
}

// absent is the root of a mount whose file could not be made.
type absent struct{}

func (absent) Stat() (tree.Attributes, error)                { return tree.Attributes{}, syscall.ENOENT }
func (absent) Lookup(string, tree.Caller) (tree.Node, error) { return nil, syscall.ENOENT }
func (absent) List() ([]tree.Entry, error)                   { return nil, syscall.ENOENT }
