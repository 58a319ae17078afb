package tree

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/records/payload"
)

// A Node is a directory or a regular file.
//
// A file's Node stands for one identity, which is its Ino and Gen. New contents
// get a new identity, which the next Lookup returns. A call that the old Node
// can no longer serve fails with ESTALE, upon which Linux looks the name up again.
type Node interface {
	Stat() (Attributes, error)
}

// A Directory is a Node that holds others.
type Directory interface {
	Node
	Lookup(name string, by Caller) (Node, error)
	List() ([]Entry, error)
}

// A Regular is a Node with contents.
type Regular interface {
	Node
	// Open returns the contents for reading. Committed contents stay readable whatever later happens to the Node.
	Open() (Reader, error)
}

// A Reader is an open file.
type Reader interface {
	// Lend lends the bytes from offset on, at most len(spare) of them, until done is
	// called, as it must be also after an error. The context ends a wait for a verdict.
	Lend(ctx context.Context, spare []byte, offset int64) (data []byte, done func(), err error)
	// Cacheable reports whether this is committed data, whose size and bytes never
	// change under the identity of the Node that was opened.
	Cacheable() bool
	Close()
}

// A Committed is the Reader of a stored payload or array. Its bytes are those of the moment it was opened.
type Committed interface {
	Reader
	// Await returns the verdict, which every read waits for, or the context's error.
	Await(ctx context.Context) error
	// Payload and NodePayload give all of it, or one node's slice, until Close.
	Payload() (*payload.Payload, error)
	NodePayload(node int) (*payload.Payload, error)
	// BasisNote is what a user should know of its gamma basis, or "".
	BasisNote() string
}

// A Mutable is a Node that takes changes. In a read-only tree they fail with EROFS.
type Mutable interface {
	Node
	// Change and Sync take the Handle that the call came through, or nil.
	Change(c Change, through Handle) error
	Sync(through Handle, by Caller) error
}

// A MutableDirectory is a Directory whose names may change.
type MutableDirectory interface {
	Directory
	Mutable
	Create(name string, flags int, mode uint32, by Caller) (Node, Handle, error)
	Mkdir(name string, mode uint32, by Caller) (Node, error)
	Unlink(name string) error
	// RemoveDir and Move may fail with ESTALE, and must then be called again for the same Thread.
	RemoveDir(name string, by Caller) error
	Move(name string, to MutableDirectory, newName string, noReplace bool, by Caller) error
}

// A MutableRegular is a Regular that may be written.
type MutableRegular interface {
	Regular
	Mutable
	OpenToWrite(flags int, by Caller) (Handle, error)
}

// A Handle is a file that is open for writing. Duplicates and children share it.
// Close is the release of the last of them.
type Handle interface {
	Reader
	Write(p []byte, offset int64, by Caller) error
	// Flush is one close of one duplicate.
	Flush(by Caller) error
}

// A Caller is who is behind a call.
type Caller = commit.Caller

// A Change is new attributes. What is nil stays.
type Change struct {
	Size           *int64
	Mode, UID, GID *uint32
	Modified       *time.Time
}

// An Entry is a line of a Directory's listing.
type Entry struct {
	Name  string
	Ino   uint64
	IsDir bool
}

// Attributes are what stat(2) tells of a Node.
type Attributes struct {
	Ino      uint64 // below 1<<InoBits
	Gen      uint64 // tells apart identities that have had the same Ino
	Size     int64
	Mode     uint32 // with the type's bits
	UID, GID uint32
	Modified time.Time
	Volatile bool // the kernel must not cache these
}

// The modes of nodes that nobody may change.
const (
	ReadOnlyDirMode = syscall.S_IFDIR | 0o555
	ReadOnlyMode    = syscall.S_IFREG | 0o444
)

const (
	dirMode  = syscall.S_IFDIR | 0o755
	fileMode = syscall.S_IFREG | 0o644
)

var ownUID, ownGID = uint32(os.Getuid()), uint32(os.Getgid())

// NewAttributes returns those of an empty node that belongs to this process's user.
func NewAttributes(ino uint64, mode uint32, modified time.Time) Attributes {
	return Attributes{Ino: ino, Mode: mode, UID: ownUID, GID: ownGID, Modified: modified}
}

// Walk follows a path of names down from a node.
func Walk(from Node, names []string) (Node, error) {
	for _, name := range names {
		dir, isDir := from.(Directory)
		if !isDir {
			return nil, syscall.ENOTDIR
		}
		child, err := dir.Lookup(name, Caller{})
		if err != nil {
			return nil, err
		}
		from = child
	}
	return from, nil
}

// Refuse returns an error that prints as the reason and unwraps to the errno.
func Refuse(errno syscall.Errno, format string, args ...any) error {
	return rule.Refusef(errno, format, args...)
}

// Copy writes all that a Reader has.
func Copy(ctx context.Context, w io.Writer, r Reader) error {
	spare := make([]byte, 1<<20)
	for offset := int64(0); ctx.Err() == nil; {
		data, done, err := r.Lend(ctx, spare, offset)
		if err == nil {
			_, err = w.Write(data)
		}
		done()
		if err != nil || len(data) == 0 {
			return err
		}
		offset += int64(len(data))
	}
	return context.Cause(ctx)
}
