package tree

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"syscall"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/records"
)

const waitsForXML = "waits for its record.xml to be written and closed"

func (f *file) awaitsXML() bool { return f.draft != nil && f.draft.failure == waitsForXML }

// commitArray stores npy/NAME.npy as the record NAME.
func (f *file) commitArray(final bool) error {
	d := f.draft
	header, offset, err := npy.ReadHeader(io.NewSectionReader(d, 0, d.size))
	defer f.restIfIdle()
	var group records.Group
	if err == nil {
		group.Description, err = records.DescribeArray(f.tree.file.Extents(), f.tree.options.View, header.Element, header.Shape)
	}
	// A writer that has only a part to write, or has made room for others, is not at fault.
	atFault := final && (d.whole || !errors.Is(err, io.ErrUnexpectedEOF))
	if err == nil && d.size != offset+group.Size() {
		err = fmt.Errorf("expected %d bytes of data, as its header describes, found %d", group.Size(), d.size-offset)
		atFault = final && d.whole && d.size > offset
	}
	switch {
	case err != nil && atFault:
		return Refuse(syscall.EINVAL, "%v", err)
	case err != nil:
		d.failure = "waits for the rest: " + err.Error()
		return nil
	}
	if d.failure = d.firstGap(); d.failure != "" {
		return nil
	}
	group.View = f.tree.options.View
	if group.View.ByteOrder = records.LittleEndian; header.BigEndian {
		group.View.ByteOrder = records.BigEndian
	}
	return f.storeArray(header, offset, group)
}

func (f *file) storeArray(header npy.Header, offset int64, group records.Group) error {
	t := f.tree
	name, _ := recordNameOf(f.name)
	dir := t.recordDir(name)
	if dir != nil && dir.file(nameXML) != nil {
		xml := dir.file(nameXML)
		if xml.obstacle() != "" {
			f.draft.failure = waitsForXML
			return nil
		}
		var err error
		if group.XML, err = xml.text(); err != nil {
			return err
		}
	}
	written, unmap, err := f.draft.mapped()
	if err != nil {
		return err
	}
	defer func() { unmap() }()
	if group.Data = written[offset:]; header.Fortran {
		var done func()
		if group.Data, done, err = t.inCOrder(header, group.Data); err != nil {
			return err
		}
		defer done()
	}
	if dir == nil {
		dir = t.newRecordDir(name)
		dir.populate()
	}
	if err := dir.storeGroup(group, t.options.View); err != nil {
		if !dir.isStored() && len(dir.children) == 0 {
			dir.detach()
		}
		return err
	}
	if xml := dir.file(nameXML); xml != nil {
		xml.settle(fixed(group.XML))
	}
	dir.showStored(nameBinX, nameChecksum, namePayload, nameXML)
	if dir.npyRemoved = false; header.Fortran {
		// No view gives Fortran order back, so the file keeps its nameless mapping until unmount.
		f.settle(fixed(written))
		unmap = func() {}
	} else {
		f.settle(payloadSource{dir, group.View, append([]byte{}, written[:offset]...)})
	}
	return nil
}

// inCOrder transposes an array into a scratch file, and maps that.
func (t *Tree) inCOrder(header npy.Header, data []byte) (transposed []byte, unmap func(), err error) {
	scratch, err := t.staging.scratch()
	if err != nil {
		return nil, nil, err
	}
	defer scratch.Close()
	if err := t.unlocked(func() (err error) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("the staged array cannot be read: %v", fault)
			}
		}()
		out := bufio.NewWriter(scratch)
		return errors.Join(header.WriteCOrder(out, data), out.Flush())
	}); err != nil {
		return nil, nil, err
	}
	return mapFile(scratch, int64(len(data)))
}
