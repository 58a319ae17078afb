package rule

import (
	"strings"
	"syscall"
	"testing"
)

const trunc, readWrite = syscall.O_TRUNC, syscall.O_RDWR

// A start is a directory as a case finds it.
type start func() *driver

func empty() *driver { return newDriver(Record, nil) }

// begun lacks only its payload.
func begun() *driver {
	d := empty()
	d.put(BinX, "a4")
	d.put(XML, "<x>")
	return d
}

func stored() *driver { return newDriver(Record, &record{"a4", "OLD!", "<x>"}) }

func array() *driver { return newDriver(Array, nil) }

func fileXML() *driver { return newDriver(Text, &record{binx: "<f>"}) }

var old, fresh = record{"a4", "OLD!", "<x>"}, record{"a4", "ABCD", "<x>"}

// A row is calls, and their outcome: the errno of the last, the record on disk, and what status says if anything is staged.
type row struct {
	name  string
	start start
	calls func(d *driver) code
	errno code
	disk  record
	waits string
}

// opening returns calls that open a file, and then use the handle.
func opening(part Part, flags int, use func(*driver, Handle) code) func(*driver) code {
	return func(d *driver) code { return use(d, d.open(part, 1, flags)) }
}

// putting returns calls that copy files in. Each word is a part's first letter, '=' and the text.
func putting(words string) func(*driver) code {
	return func(d *driver) (errno code) {
		process := 1
		for word := range strings.FieldsSeq(words) {
			if word == ";" { // another program takes over
				process++
				continue
			}
			errno = d.putAs(process, Part(strings.IndexByte("bcpr", word[0])), word[2:])
		}
		return errno
	}
}

func sparseCopy(d *driver, h Handle) code {
	d.write(h, 1, "B")
	d.truncate(Payload, h, 4)
	return d.close(h)
}

// rows follow the cases in docs/editing.md. Those about names alone are tested in package tree.
var rows = []row{
	{name: "the last file commits", start: empty, calls: putting("p=ABCD r=<x> b=a4"), disk: fresh},
	{name: "a missing file is awaited", start: empty, calls: putting("p=ABCD b=a4"), waits: "waits for record.xml"},
	{name: "fsync commits", start: begun, disk: fresh, calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "ABCD")
		return d.judge(Sync{Part: Payload, Handle: h, Process: 1})
	})},
	{name: "an open writer is awaited", start: stored, disk: old, waits: "record.xml to be closed", calls: opening(XML, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "<ha")
		return d.put(Payload, "ABCD")
	})},

	{name: "a close with nothing written", start: stored, disk: old, waits: "to be closed",
		calls: opening(XML, trunc, func(d *driver, h Handle) code { return d.flush(h, Close{}) })},
	{name: "the last close may then commit", start: stored, disk: record{"a4", "OLD!", ""}, calls: opening(XML, trunc, (*driver).close)},
	{name: "an open alone changes nothing", start: stored, disk: old, calls: opening(Payload, syscall.O_NONBLOCK, (*driver).close)},

	{name: "a child closes", start: begun, waits: "to be closed", calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "ABCD")
		return d.flush(h, Close{Process: 2})
	})},
	{name: "the last child to close commits", start: stored, disk: fresh, calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 2, "CD")
		d.flush(h, Close{Shared: true})
		d.writeAs(2, h, 0, "AB")
		return d.flush(h, Close{Process: 2})
	})},

	{name: "a short payload", start: begun, calls: putting("p=AB"), errno: code(syscall.EINVAL), waits: "expected a payload of 4 bytes"},
	{name: "a binx.xml of another size", start: empty, calls: putting("p=ABCD b=a3"), errno: code(syscall.EINVAL), waits: "found 4"},
	{name: "an invalid binx.xml", start: empty, calls: putting("b=?"), errno: code(syscall.EINVAL), waits: "binx.xml: nonsense"},
	{name: "they can be mended", start: begun, calls: putting("p=AB b=? b=a4 p=ABCD"), disk: fresh},
	{name: "a writer of a part is not at fault", start: begun, waits: "found 2", calls: opening(Payload, 0, func(d *driver, h Handle) code {
		d.write(h, 0, "AB")
		return d.close(h)
	})},
	{name: "nor is one whose children have the rest", start: begun, waits: "found 2", calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "AB")
		return d.flush(h, Close{Shared: true})
	})},
	{name: "each duplicate's close fails", start: begun, errno: code(syscall.EINVAL), waits: "found 2", calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "AB")
		d.flush(h, Close{})
		return d.close(h)
	})},

	{name: "a write past the length", start: begun, errno: code(syscall.EFBIG), waits: "more was written than fits", calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "ABCD")
		d.write(h, 4, "E")
		defer d.sync()
		return d.close(h)
	})},

	{name: "a wrong checksum first", start: begun, calls: putting("c=WHAT p=ABCD"), errno: code(syscall.EBADMSG), waits: "write checksum or payload again"},
	{name: "a wrong checksum last", start: begun, calls: putting("p=ABCD c=WHAT"), errno: code(syscall.EBADMSG), disk: fresh, waits: "a new payload"},
	{name: "a wrong checksum over a record", start: stored, calls: putting("b=a4 c=WHAT p=ABCD"), errno: code(syscall.EBADMSG), disk: old, waits: "again"},
	{name: "a checksum is mended", start: begun, calls: putting("c=WHAT p=ABCD c=ABCD"), disk: fresh},
	{name: "a new copy's checksum is not held against the last payload", start: stored, calls: putting("p=ABCD ; b=a4 c=NEXT"), disk: fresh, waits: "a new payload"},

	{name: "gaps are zeros in a sparse copy", start: begun, calls: opening(Payload, trunc|copier, sparseCopy), disk: record{"a4", "0B00", "<x>"}},
	{name: "or if renamed into place", start: begun, disk: record{"a4", "0B00", "<x>"}, calls: func(d *driver) code { return d.rename(Payload, "0B00") }},
	{name: "or if the checksum matches", start: begun, disk: record{"a4", "0B00", "<x>"}, calls: func(d *driver) code {
		d.put(Checksum, "0B00")
		return sparseCopy(d, d.open(Payload, 1, readWrite))
	}},
	{name: "but not if it does not", start: begun, waits: "every byte", calls: func(d *driver) code {
		d.put(Checksum, "ABCD")
		return sparseCopy(d, d.open(Payload, 1, readWrite))
	}},
	{name: "nor for a mapping", start: begun, calls: opening(Payload, trunc|readWrite|copier, sparseCopy), waits: "np.memmap"},
	{name: "nor for a program that may leave them to others", start: stored, disk: old, calls: opening(Payload, trunc, sparseCopy), waits: "every byte"},
	{name: "nor for a copy of one part", start: begun, calls: opening(Payload, copier, sparseCopy), waits: "every byte"},
	{name: "nor if another writer has joined in", start: stored, disk: old, waits: "every byte", calls: opening(Payload, trunc|copier, func(d *driver, h Handle) code {
		other := d.open(Payload, 2, 0)
		d.write(other, 0, "A")
		d.close(other)
		return sparseCopy(d, h)
	})},
	{name: "a sparse copy of nothing but zeros", start: stored, disk: record{"a4", "0000", "<x>"}, calls: opening(Payload, trunc|copier, func(d *driver, h Handle) code {
		d.truncate(Payload, h, 4)
		return d.flush(h, Close{})
	})},

	{name: "a killed writer of text", start: stored, disk: old, waits: "killed", calls: opening(XML, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "<ha")
		d.flush(h, Close{Dying: true})
		d.release(h)
		return d.sync()
	})},
	{name: "a killed writer that may have meant to write again", start: stored, disk: old, waits: "killed", calls: opening(Payload, trunc, func(d *driver, h Handle) code {
		d.write(h, 0, "ABCD")
		d.flush(h, Close{Dying: true})
		d.release(h)
		return d.sync()
	})},
	{name: "a command that fails before it writes", start: fileXML, disk: record{binx: "<f>"}, waits: "failed", calls: opening(Only, trunc, func(d *driver, h Handle) code {
		d.flush(h, Close{Process: 2, Dying: true})
		return d.close(h)
	})},
	{name: "a write that fails", start: fileXML, errno: code(syscall.ENOSPC), disk: record{binx: "<f>"}, waits: "a write to it failed",
		calls: opening(Only, trunc, func(d *driver, h Handle) code {
			d.write(h, 0, "<ha")
			d.step(WriteFailed{Only, h, syscall.ENOSPC})
			return d.close(h)
		})},

	{name: "a rename commits", start: stored, disk: record{"a4", "OLD!", "<y>"}, calls: func(d *driver) code { return d.rename(XML, "<y>") }},
	{name: "a refused rename is undone", start: stored, errno: code(syscall.EINVAL), disk: old, calls: func(d *driver) code { return d.rename(Payload, "AB") }},
	{name: "scratch is never stored", start: func() *driver { return newDriver(Scratch, nil) }, calls: putting("b=note")},

	{name: "record.xml is edited", start: stored, calls: putting("r=<y>"), disk: record{"a4", "OLD!", "<y>"}},
	{name: "file.xml is edited", start: fileXML, calls: putting("b=<g>"), disk: record{binx: "<g>"}},

	{name: "a payload is replaced", start: stored, calls: putting("p=ABCD"), disk: fresh},
	{name: "never in place", start: stored, disk: old, errno: code(syscall.EPERM), calls: opening(Payload, syscall.O_NONBLOCK, func(d *driver, h Handle) code {
		d.write(h, 0, "AB")
		return d.close(h)
	})},
	{name: "by several writers once it is truncated", start: stored, disk: fresh, calls: func(d *driver) (errno code) {
		d.truncate(Payload, 0, 0)
		for offset, text := range map[int]string{0: "AB", 2: "CD"} {
			h := d.open(Payload, 2+offset, 0)
			d.write(h, offset, text)
			errno += d.close(h)
		}
		return errno
	}},
	{name: "with binx.xml first if the shape changes", start: stored, calls: putting("b=a2 p=AB"), disk: record{"a2", "AB", "<x>"}},

	{name: "the same binx.xml and checksum", start: stored, calls: putting("b=a4 c=OLD!"), disk: old},
	{name: "another binx.xml", start: stored, calls: putting("b=b4"), disk: old, waits: "a new payload"},
	{name: "another checksum", start: stored, calls: putting("c=WHAT"), disk: old, waits: "a new payload"},
	{name: "a payload takes one late binx.xml", start: stored, calls: putting("p=ABCD b=b4 b=c4"), disk: record{"b4", "ABCD", "<x>"}, waits: "a new payload"},
	{name: "unless it came with its own", start: stored, calls: putting("b=a4 p=ABCD b=b4"), disk: fresh, waits: "a new payload"},

	{name: "unlink only stages", start: stored, disk: old, waits: "rmdir", calls: func(d *driver) code {
		d.unlink(Payload)
		return d.sync()
	}},

	{name: "the Writer refuses the kind of record", start: begun, errno: code(syscall.EINVAL), waits: "could not be stored", calls: func(d *driver) code {
		d.diskErr = syscall.EINVAL
		return d.put(Payload, "ABCD")
	}},
	{name: "no space", start: array, errno: code(syscall.ENOSPC), waits: "could not be stored (no space", calls: func(d *driver) code {
		d.diskErr = syscall.ENOSPC
		return d.put(Only, "a2AB")
	}},
	{name: "sync tries again", start: begun, disk: fresh, calls: func(d *driver) code {
		d.diskErr = syscall.ENOSPC
		d.put(Payload, "ABCD")
		d.diskErr = nil
		return d.sync()
	}},

	{name: "an array commits", start: array, calls: putting("b=a2AB"), disk: record{binx: "a2AB"}},
	{name: "a header alone waits", start: array, calls: putting("b=a2"), waits: "waits for the rest"},
	{name: "a short array", start: array, calls: putting("b=a2A"), errno: code(syscall.EINVAL), waits: "expected 4 bytes"},
	{name: "something that is no array", start: array, calls: putting("b=<x>"), errno: code(syscall.EINVAL), waits: "no header"},
}

func TestCases(t *testing.T) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			d := r.start()
			if errno := r.calls(d); errno != r.errno {
				t.Errorf("expected errno %d, found %d", r.errno, errno)
			}
			var disk record
			if d.record != nil {
				disk = *d.record
			}
			if disk != r.disk {
				t.Errorf("expected %v on disk, found %v", r.disk, disk)
			}
			if d.Changed() != (r.waits != "") || !strings.Contains(d.Waits(), r.waits) {
				t.Errorf("expected it to wait with %q, found changed: %t, %q", r.waits, d.Changed(), d.Waits())
			}
		})
	}
}
