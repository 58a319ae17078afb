package adapter

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/errs"
)

// An inode passes FUSE requests to a node. It ignores the context's
// cancellation: any signal to the caller causes that, and must not abort a commit.
type inode struct {
	fs.Inode
	mount *Mount
	node  tree.Node
	place *list.Element // in the roster
}

var (
	_ fs.NodeLookuper    = (*inode)(nil)
	_ fs.NodeReaddirer   = (*inode)(nil)
	_ fs.NodeGetattrer   = (*inode)(nil)
	_ fs.NodeSetattrer   = (*inode)(nil)
	_ fs.NodeOpener      = (*inode)(nil)
	_ fs.NodeCreater     = (*inode)(nil)
	_ fs.NodeMkdirer     = (*inode)(nil)
	_ fs.NodeUnlinker    = (*inode)(nil)
	_ fs.NodeRmdirer     = (*inode)(nil)
	_ fs.NodeRenamer     = (*inode)(nil)
	_ fs.NodeFsyncer     = (*inode)(nil)
	_ fs.NodeStatfser    = (*inode)(nil)
	_ fs.NodeOnForgetter = (*inode)(nil)
)

func errnoOf(err error) syscall.Errno {
	var errno syscall.Errno
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errs.ErrDamaged) || errors.Is(err, errs.ErrChanged):
		return syscall.EIO
	case errors.Is(err, context.Canceled):
		return syscall.EINTR
	case errors.Is(err, errs.ErrInvalid):
		return syscall.EINVAL
	case errors.As(err, &errno):
		return errno
	default:
		return syscall.EIO
	}
}

func callerOf(ctx context.Context) tree.Caller {
	if c, known := fuse.FromContext(ctx); known {
		return tree.Caller{Thread: int(c.Pid), UID: c.Uid, GID: c.Gid}
	}
	return tree.Caller{}
}

// processOf is callerOf with what /proc tells.
func processOf(ctx context.Context) tree.Caller {
	by := callerOf(ctx)
	by.Process = host.Caller(by.Thread).Process()
	return by
}

// fill returns how long the kernel may keep the attributes.
func (n *inode) fill(a tree.Attributes, out *fuse.Attr) time.Duration {
	*out = fuse.Attr{Ino: a.Ino, Size: uint64(a.Size), Blocks: uint64(a.Size+511) / 512, Blksize: maxRequest, Mode: a.Mode, Nlink: 1}
	shown := &n.mount.options
	out.Uid, out.Gid = *cmp.Or(shown.UID, &a.UID), *cmp.Or(shown.GID, &a.GID)
	if !a.Modified.IsZero() {
		out.SetTimes(&a.Modified, &a.Modified, &a.Modified)
	}
	// A commit changes other nodes than the one it was asked through.
	if a.Volatile || n.mount.options.Writable {
		return 0
	}
	return time.Second
}

func (n *inode) newChild(ctx context.Context, name string, child tree.Node, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	a, err := child.Stat()
	if err != nil {
		return nil, errnoOf(err)
	}
	timeout := n.fill(a, &out.Attr)
	out.SetAttrTimeout(timeout)
	out.SetEntryTimeout(timeout)
	id := fs.StableAttr{Mode: a.Mode & syscall.S_IFMT, Ino: a.Ino, Gen: a.Gen}
	made := &inode{mount: n.mount, node: child}
	n.NewInode(ctx, made, id)
	// go-fuse keeps the inode that it has of that identity, if any, and drops this one.
	if known := n.GetChild(name); known == nil || known.StableAttr() != id {
		n.mount.roster.add(made)
	}
	return &made.Inode, 0
}

func (n *inode) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	if n.IsRoot() && name == ControlName {
		return n.newChild(ctx, name, n.mount.options.Control, out)
	}
	child, err := n.node.(tree.Directory).Lookup(name, callerOf(ctx))
	if err != nil {
		return nil, errnoOf(err)
	}
	return n.newChild(ctx, name, child, out)
}

func (n *inode) Readdir(context.Context) (fs.DirStream, syscall.Errno) {
	entries, err := n.node.(tree.Directory).List()
	parent := &n.Inode
	if _, above := n.Parent(); above != nil {
		parent = above
	}
	entries = append([]tree.Entry{{Name: ".", Ino: n.StableAttr().Ino, IsDir: true}, {Name: "..", Ino: parent.StableAttr().Ino, IsDir: true}}, entries...)
	listing := make([]fuse.DirEntry, len(entries))
	for i, e := range entries {
		listing[i] = fuse.DirEntry{Name: e.Name, Ino: e.Ino, Mode: syscall.S_IFREG}
		if e.IsDir {
			listing[i].Mode = syscall.S_IFDIR
		}
	}
	return fs.NewListDirStream(listing), errnoOf(err)
}

func (n *inode) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	a, err := n.node.Stat()
	out.SetTimeout(n.fill(a, &out.Attr))
	return errnoOf(err)
}

func given[T int64 | uint32 | time.Time](value T, isGiven bool) *T {
	if !isGiven {
		return nil
	}
	return &value
}

func (n *inode) Setattr(ctx context.Context, fh fs.FileHandle, in *fuse.SetAttrIn, out *fuse.AttrOut) syscall.Errno {
	target, isMutable := n.node.(tree.Mutable)
	if !isMutable {
		return syscall.EPERM
	}
	size, hasSize := in.GetSize()
	c := tree.Change{Size: given(int64(size), hasSize), Mode: given(in.GetMode()), UID: given(in.GetUID()), GID: given(in.GetGID()), Modified: given(in.GetMTime())}
	if err := target.Change(c, handleOf(fh)); err != nil {
		return errnoOf(err)
	}
	return n.Getattr(ctx, fh, out)
}

// inFolder runs a change that only a folder can take.
func (n *inode) inFolder(change func(tree.MutableDirectory) error) syscall.Errno {
	if f, isFolder := n.node.(tree.MutableDirectory); isFolder {
		return errnoOf(change(f))
	}
	return syscall.EPERM
}

func (n *inode) Create(ctx context.Context, name string, flags, mode uint32, out *fuse.EntryOut) (*fs.Inode, fs.FileHandle, uint32, syscall.Errno) {
	var created tree.Node
	var h tree.Handle
	if errno := n.inFolder(func(f tree.MutableDirectory) (err error) {
		created, h, err = f.Create(name, int(flags), mode, processOf(ctx))
		return err
	}); errno != 0 {
		return nil, nil, 0, errno
	}
	child, errno := n.newChild(ctx, name, created, out)
	return child, &openFile{reader: h}, fuse.FOPEN_DIRECT_IO, errno
}

func (n *inode) Mkdir(ctx context.Context, name string, mode uint32, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	var made tree.Node
	if errno := n.inFolder(func(f tree.MutableDirectory) (err error) { made, err = f.Mkdir(name, mode, callerOf(ctx)); return err }); errno != 0 {
		return nil, errno
	}
	return n.newChild(ctx, name, made, out)
}

func (n *inode) Unlink(_ context.Context, name string) syscall.Errno {
	return n.inFolder(func(f tree.MutableDirectory) error { return f.Unlink(name) })
}

func (n *inode) Rmdir(ctx context.Context, name string) syscall.Errno {
	return n.inFolder(func(f tree.MutableDirectory) error { return f.RemoveDir(name, callerOf(ctx)) })
}

func (n *inode) Rename(ctx context.Context, name string, newParent fs.InodeEmbedder, newName string, flags uint32) syscall.Errno {
	const noReplace = 1
	if flags&^noReplace != 0 {
		return syscall.EINVAL
	}
	to, isFolder := newParent.(*inode).node.(tree.MutableDirectory)
	if !isFolder {
		return syscall.EPERM
	}
	return n.inFolder(func(f tree.MutableDirectory) error {
		return f.Move(name, to, newName, flags == noReplace, callerOf(ctx))
	})
}

func (n *inode) Fsync(ctx context.Context, fh fs.FileHandle, _ uint32) syscall.Errno {
	if target, isMutable := n.node.(tree.Mutable); isMutable {
		return errnoOf(target.Sync(handleOf(fh), processOf(ctx)))
	}
	return 0
}

// Statfs reports the file system that holds the file, since that is where writes go.
func (n *inode) Statfs(_ context.Context, out *fuse.StatfsOut) syscall.Errno {
	var stat syscall.Statfs_t
	err := syscall.Statfs(n.mount.options.Home, &stat)
	out.FromStatfsT(&stat)
	return errnoOf(err)
}
