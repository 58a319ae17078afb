package fusefs

import (
	"log"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

// Options say how to show a file.
type Options struct {
	View records.View
	Read records.Options
	// Write, if not nil, makes the mount writable. Its Reading is taken from Read.
	Write *records.WriteOptions
	// AllowOther opens the mount to other users, subject to the modes of its files.
	AllowOther bool
	// Direct keeps payloads out of the page cache. That suits one pass of large
	// reads, and slows small reads and second ones. A writable mount does without it.
	Direct bool
	// System holds the options that mount(8) gives any file system.
	System SystemOptions
	// Log, if not nil, gets each error that goes to status.
	Log *log.Logger
}

// SystemOptions are named after those of mount(8).
type SystemOptions struct {
	NoExec, Sync bool
	// UID and GID, if not nil, are shown as the owner of every file.
	UID, GID *uint32
	// Context is the SELinux label of every file.
	Context string
	// AutoUnmount clears the mount if the server is killed, and a stale one that is in its way.
	AutoUnmount bool
}

func (o Options) tree(mountPoint string) tree.Options {
	inner := tree.Options{View: field.View(o.View), Read: store.Options(o.Read), Log: o.Log, MountPoint: mountPoint}
	if w := o.Write; w != nil {
		inner.Listener = w.Warn
		inner.Write = &ingest.WriteOptions{Mode: w.Mode, Extents: w.Extents, XML: w.XML, Packaging: packing.Packaging(w.Packaging)}
	}
	return inner
}
