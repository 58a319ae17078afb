package fusefs

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// A node is a directory or a regular file.
type node interface {
	stat() (attributes, error)
}

type directory interface {
	node
	lookup(name string, by caller) (node, error)
	list() ([]entry, error)
}

type regular interface {
	node
	// open returns the contents for reading. They stay readable whatever later happens to the node.
	open() (reader, error)
}

// A reader lends the bytes from offset on, at most len(spare) of them, until done is called.
type reader interface {
	Lend(spare []byte, offset int64) (parts [][]byte, done func(), err error)
	Close()
}

type entry struct {
	name  string
	ino   uint64
	isDir bool
}

type attributes struct {
	ino      uint64
	gen      uint64 // tells apart nodes that have had the same ino
	size     int64
	mode     uint32 // as in stat(2)
	uid, gid uint32
	modified time.Time
	volatile bool // the kernel must not cache these
}

const (
	dirMode      = syscall.S_IFDIR | 0o755
	fileMode     = syscall.S_IFREG | 0o644
	readOnlyMode = syscall.S_IFREG | 0o444
)

var ownUID, ownGID = uint32(os.Getuid()), uint32(os.Getgid())

func newAttributes(ino uint64, mode uint32, modified time.Time) attributes {
	return attributes{ino: ino, mode: mode, uid: ownUID, gid: ownGID, modified: modified}
}

// walk follows a path of names down from a node.
func walk(from node, names []string) (node, error) {
	for _, name := range names {
		dir, isDir := from.(directory)
		if !isDir {
			return nil, syscall.ENOTDIR
		}
		var err error
		if from, err = dir.lookup(name, 0); err != nil {
			return nil, err
		}
	}
	return from, nil
}

// A refusal is an errno with the reason that goes to status and the log.
type refusal struct {
	errno  syscall.Errno
	reason string
}

func refuse(errno syscall.Errno, format string, args ...any) error {
	return refusal{errno, fmt.Sprintf(format, args...)}
}

func (r refusal) Error() string { return r.reason }
func (r refusal) Unwrap() error { return r.errno }
