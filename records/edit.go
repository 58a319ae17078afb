package records

import (
	"io"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/lattice"
)

// Replace puts a new record in the place of record n. Like every edit, it
// writes a new file beside the old one and renames it into place. All other
// physical records are copied byte for byte.
func (w *Writer) Replace(n int, g Group) error {
	return w.editRecord(n, func(old *Record) error {
		e, err := w.newEntry(g)
		if err == nil {
			err = e.keepILDG(old)
		}
		if err != nil {
			return err
		}
		return w.splice(old.group.private, old.group.checksum, func(out io.Writer) error { return w.encodeGroup(out, e, lattice.Checksum{}) })
	})
}

// Remove takes record n out of the file. Later records move up.
func (w *Writer) Remove(n int) error {
	return w.editRecord(n, func(old *Record) error {
		return w.splice(old.group.private, old.group.checksum, func(io.Writer) error { return nil })
	})
}

// SetRecordXML replaces the user's metadata of record n.
func (w *Writer) SetRecordXML(n int, text []byte) error {
	return w.editRecord(n, func(old *Record) error { return w.spliceText(old.group.xml, typeRecordXML, text) })
}

// SetFileXML replaces the user's file metadata.
func (w *Writer) SetFileXML(text []byte) error {
	return w.commit(func() error { return w.spliceText(w.file.fileXML, typeFileXML, text) })
}

func (w *Writer) editRecord(n int, edit func(*Record) error) error {
	return w.commit(func() error {
		all := w.file.Records()
		if n < 0 || n >= len(all) {
			return invalidf("%s: there is no record %d, only %d records", w.file.name, n, len(all))
		}
		return edit(all[n])
	})
}

func (w *Writer) spliceText(old span, frameType string, text []byte) error {
	text, err := checkText(text)
	if err != nil {
		return err
	}
	return w.splice(old, old, func(out io.Writer) error {
		enc := newEncoder(out, w.packaging, int64(len(text)))
		enc.begins = old.Begins
		enc.text(frameType, text, old.Ends)
		return enc.flush()
	})
}

// Only the holder of the lock uses this name, so the next one can clear what a crash leaves.
func (w *Writer) rewritePath() string {
	dir, name := filepath.Split(w.file.master().path)
	return dir + "." + name[:min(len(name), 240)] + ".rewrite"
}

// splice rewrites the file with something else in place of the frames first to last.
func (w *Writer) splice(first, last span, replacement func(io.Writer) error) error {
	if w.isSet() {
		return invalidf("%s: a volume set cannot be edited: join it with `qiofs convert`", w.file.name)
	}
	path := w.rewritePath()
	out, err := w.disk.open(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	defer out.Close()
	stream, t := &cursor{file: out}, w.tails[0]
	err = w.copyBytes(stream, 0, first.Offset)
	if err == nil {
		err = replacement(stream)
	}
	if err == nil && last.End < t.end {
		if err = w.copyBytes(stream, last.End, t.dataEnd); err == nil {
			_, err = stream.Write(make([]byte, t.end-t.dataEnd))
		}
	}
	if err == nil {
		err = w.install(out, path)
	}
	if err != nil {
		os.Remove(path)
		return err
	}
	return w.syncRename()
}

func (w *Writer) copyBytes(out io.Writer, from, to int64) error {
	return w.file.access(func() error {
		for ; from < to; from += 8 * blockSize {
			if _, err := out.Write(w.file.master().data[from:min(from+8*blockSize, to)]); err != nil {
				return err
			}
		}
		return nil
	})
}

// install renames a rewritten file into place. All that can fail comes before the rename.
func (w *Writer) install(out diskFile, path string) error {
	old, err := w.file.handle.Stat()
	if err != nil {
		return err
	}
	newLock, err := lock(path)
	if err != nil {
		return err
	}
	var file *File
	if err = inheritAccess(path, old); err == nil {
		err = out.Sync()
	}
	if err == nil {
		file, err = Open(path, w.file.options)
	}
	if err == nil {
		if err = file.checkWritable(); err == nil {
			err = w.checkUnchanged()
		}
		if err == nil {
			err = w.disk.rename(path, w.file.master().path)
		}
		if err != nil {
			file.Close()
		}
	}
	if err != nil {
		newLock.Close()
		return err
	}
	file.name, file.master().path = w.file.name, w.file.master().path
	w.file.Close()
	w.lock.Close()
	w.file, w.lock, w.dirUnsynced = file, newLock, true
	w.findTails()
	return nil
}

func (w *Writer) syncRename() error {
	if !w.dirUnsynced {
		return nil
	}
	err := w.disk.syncDir(filepath.Dir(w.file.master().path))
	w.dirUnsynced = err != nil
	return err
}
