package fusefs

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records"
)

// Cat writes one file of the tree, such as "records/0000/payload", with no mount.
// If a payload's checksum is wrong, it fails before the last bytes.
func Cat(w io.Writer, file, name string, options Options) error {
	return withReader(file, name, options, func(r reader) error {
		p, isPayload := r.(*payloadReader)
		if !isPayload {
			return copyRange(w, r, 0, math.MaxInt64)
		}
		if _, err := w.Write(p.header); err != nil {
			return err
		}
		_, err := p.payload.WriteTo(w)
		return err
	})
}

// CatNode writes one node's slice of a field's payload. A part cannot be verified.
func CatNode(w io.Writer, file, name string, node int, options Options) error {
	return withReader(file, name, options, func(r reader) error {
		p, isPayload := r.(*payloadReader)
		if !isPayload || p.header != nil || p.record.Kind != records.Field {
			return fmt.Errorf("%s: %s: only the payload of a field has a slice for each node", file, name)
		}
		nodes := p.view.Grid.Volume()
		if node < 0 || int64(node) >= nodes {
			return fmt.Errorf("%s: there is no node %d, as the grid has %d: give the grid with --grid", file, node, nodes)
		}
		slice := p.payload.Size() / nodes
		return copyRange(w, r, int64(node)*slice, int64(node+1)*slice)
	})
}

func withReader(file, name string, options Options, use func(reader) error) error {
	options.Write = nil
	root, closeRoot, err := openRoot(file, "", options)
	if err != nil {
		return err
	}
	defer closeRoot() //nolint:errcheck // nothing was written
	found, err := walk(root, strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' }))
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: its tree has no %s; `qiofs ls` lists the records, and a path looks like records/0000/payload", file, name)
	} else if err != nil {
		return err
	}
	f, isRegular := found.(regular)
	if !isRegular {
		return fmt.Errorf("%s: %s is a directory; name a file in it%s", file, name, firstIn(found.(directory)))
	}
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.Close()
	if wrapped, isWrapped := r.(reporting); isWrapped {
		return use(wrapped.reader)
	}
	return use(r)
}

func firstIn(dir directory) string {
	if entries, _ := dir.list(); len(entries) > 0 {
		return ", such as " + entries[0].name
	}
	return ""
}
