package fusefs

import (
	"fmt"
	"log"
	"os"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records"
)

// Options say how to show a file.
type Options struct {
	View records.View
	Read records.Options
	// Write, if not nil, makes the mount writable. Its Reading is taken from Read.
	Write *records.WriteOptions
	// AllowOther opens the mount to other users, subject to the modes of its files.
	AllowOther bool
	// PageCache lets the kernel read ahead, which speeds up small reads and slows large ones.
	// It is for read-only mounts.
	PageCache bool
	// Log, if not nil, gets each error that goes to status.
	Log *log.Logger
}

func (o Options) tree() tree.Options {
	return tree.Options{View: o.View, Read: o.Read, Write: o.Write, Log: o.Log}
}

// openRoot opens a file, a volume set or a directory of them. Nothing under avoid is touched.
func openRoot(path, avoid string, options Options) (root tree.Directory, closeRoot func() error, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if options.Write != nil {
			return nil, nil, fmt.Errorf("%s: a directory of files is always read-only: to write, mount one file", path)
		}
		e := newEnsemble(avoid, options)
		return e.directory(path, tree.InoRoot), e.close, nil
	}
	t, err := tree.Open(path, options.tree())
	if err != nil {
		return nil, nil, err
	}
	return t.Root(), t.Close, nil
}
