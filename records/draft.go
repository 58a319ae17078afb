package records

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

// A draft is a new file or set in a scratch directory. It gets its real name only when it is whole.
type draft struct {
	options     WriteOptions
	layout      *lattice.Layout
	scratch     string
	path, final string // the plain names
}

// newDraft writes the header of a file with no records.
func newDraft(path string, options WriteOptions, xml []byte) (*draft, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil && options.Mode == Truncate {
		path = target
	}
	d := &draft{options: options, final: path}
	err := options.Validate()
	if err == nil {
		if options.Volumes == Partfile {
			options.Order = lattice.Lex
		}
		if d.layout, err = lattice.NewLayout(options.Extents, options.Grid, options.Order); err != nil {
			err = invalidf("%w", err)
		}
	}
	if err == nil {
		err = d.checkFree()
	}
	if err == nil {
		d.scratch, err = os.MkdirTemp(filepath.Dir(path), ".qiofs-partial-")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if d.path = filepath.Join(d.scratch, filepath.Base(path)); xml == nil {
		xml = []byte(MissingXML)
	}
	for node, volumePath := range d.paths(d.path) {
		if err := d.writeHeader(volumePath, node, xml); err != nil {
			d.discard()
			return nil, err
		}
	}
	return d, nil
}

// checkFree refuses a name that is taken, unless it is to be truncated. A single
// file and a set of one name would hide each other, so neither truncates the other.
func (d *draft) checkFree() error {
	set, isSet := findSet(d.final)
	wantSet, truncate := d.options.Volumes != SingleFile, d.options.Mode == Truncate
	if exists(d.final) && (!truncate || wantSet) || isSet && (!truncate || !wantSet || set.directories) {
		return fmt.Errorf("%w: remove it, or choose another name", fs.ErrExist)
	}
	return nil
}

func (d *draft) paths(plain string) []string {
	if d.options.Volumes == SingleFile {
		return []string{plain}
	}
	paths := make([]string, d.layout.Nodes())
	for node := range paths {
		paths[node] = setName{plain: plain}.path(node)
	}
	return paths
}

func (d *draft) writeHeader(path string, node int, xml []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	o := d.options
	enc := newEncoder(file, o.Packaging, blockSize)
	if node == 0 {
		enc.text(typePrivateFile, scidac.File{Dims: o.Extents, VolumeFormat: int(o.Volumes)}.Marshal(), false)
	}
	if o.Native || o.Volumes != SingleFile {
		ranks, count := d.layout.NodeRanks(node), d.layout.NodeSites()
		if o.Volumes == SingleFile {
			ranks, count = d.layout.Ranks(), d.layout.Sites()
		}
		width := rankWidth(ranks, d.layout.Sites())
		enc.frame(typeSiteList, count*width, node > 0, func(w io.Writer) error { return writeRanks(w, ranks, width) })
	}
	if node == 0 {
		enc.text(typeFileXML, xml, true)
	}
	return errors.Join(enc.flush(), file.Close())
}

// publish moves the volumes to their real names, the master last.
func (d *draft) publish() (err error) {
	from, to := d.paths(d.path), d.paths(d.final)
	if d.options.Mode == Truncate && exists(to[0]) {
		old, err := lock(to[0])
		if err != nil {
			return err
		}
		defer old.Close()
		if err := d.clearOld(old, from[0]); err != nil {
			return err
		}
	}
	for _, path := range from {
		if err := syncPath(path); err != nil {
			return err
		}
	}
	for v := range slices.Backward(from) {
		if err := d.move(from[v], to[v]); err != nil {
			for _, moved := range to[v+1:] {
				os.Remove(moved)
			}
			return err
		}
	}
	return realDisk{}.syncDir(filepath.Dir(d.final))
}

// clearOld passes the old master's mode to the new one, and removes the old set's other volumes.
func (d *draft) clearOld(old *os.File, newMaster string) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return invalidf("%s: expected a regular file to truncate", old.Name())
	}
	if set := (setName{plain: d.final}); d.options.Volumes != SingleFile {
		for _, node := range set.nodes()[1:] {
			if err := os.Remove(set.path(node)); err != nil {
				return err
			}
		}
	}
	return inheritAccess(newMaster, info)
}

func (d *draft) move(from, to string) error {
	if d.options.Mode != Truncate {
		// Rename would replace a file that appeared meanwhile, so claim the name first.
		claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		claim.Close()
	}
	return os.Rename(from, to)
}

func (d *draft) discard() { os.RemoveAll(d.scratch) }
