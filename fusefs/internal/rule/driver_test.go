package rule

import (
	"errors"
	"slices"
	"syscall"
)

// A driver plays the tree's part, for a payload of four bytes. It keeps the bytes
// that the rule never sees, and turns calls into events.
type driver struct {
	State
	files   [Parts]*fake
	opened  map[Handle]*opened
	record  *record // what is on disk
	commits int
	diskErr error // what the next commit fails with
}

// A code is an errno that a case may ignore.
type code uintptr

func errnoOf(err error) code {
	errno, _ := errors.AsType[syscall.Errno](err)
	return code(errno)
}

type record struct{ binx, payload, xml string }

// A fake binx.xml is a letter for the view and a digit for the size, such as
// "a4". A fake checksum is the payload itself. A gap reads as '0'.
type fake struct {
	data    []byte
	written []bool
	staged  bool
}

type opened struct {
	part    Part
	process int
}

func newDriver(kind Kind, stored *record) *driver {
	d := &driver{State: New(kind, stored != nil), opened: map[Handle]*opened{}, record: stored}
	if stored != nil {
		for part, text := range [Parts]string{stored.binx, stored.payload, stored.payload, stored.xml} {
			if d.Files[part].Present {
				d.files[part] = &fake{data: []byte(text)}
			}
		}
	}
	return d
}

func (f *fake) resize(size int) {
	for len(f.data) < size {
		f.data = append(f.data, '0')
	}
	f.data, f.written = f.data[:size], append(f.written, make([]bool, size)...)[:size]
}

// stage copies what is stored.
func (d *driver) stage(part Part) *fake {
	f := d.files[part]
	if !f.staged {
		f.staged, f.written = true, slices.Repeat([]bool{true}, len(f.data))
	}
	return f
}

func (d *driver) measure(part Part, f *fake) Contents {
	c := Contents{Size: int64(len(f.data))}
	if gap := slices.Index(f.written, false); gap >= 0 && f.staged {
		c.GapFrom, c.GapTo = int64(gap), int64(gap+1)
	}
	isDescribed := len(f.data) >= 2 && f.data[0] >= 'a' && f.data[1] > '0' && f.data[1] <= '9'
	switch text := string(f.data); {
	case d.Kind == Array && isDescribed:
		c.Describes, c.Cut = int64(2+text[1]-'0'), len(text) == 2
	case d.Kind == Array:
		c.Fault, c.Cut = "no header", len(text) < 2
	case d.Kind != Record:
	case part == BinX && isDescribed && len(text) == 2:
		c.Describes, c.Differs = int64(text[1]-'0'), d.record != nil && text != d.record.binx
	case part == BinX, part == Checksum && text == "":
		c.Fault = "nonsense"
	case part == Checksum:
		c.Differs = f.staged && d.record != nil && text != d.record.payload
	}
	return c
}

func (d *driver) step(e Event) (action Action) {
	d.State, action = Step(d.State, e)
	return action
}

func (d *driver) inspect() {
	for part, f := range d.files {
		if f != nil {
			d.step(Found{Part(part), d.measure(Part(part), f)})
		}
	}
}

// judge returns the errno of a call that may commit.
func (d *driver) judge(e Event) code {
	d.inspect()
	action := d.step(e)
	if action.Verb == Commit {
		action = d.step(d.commit(action.NewData))
	}
	return errnoOf(action.Err)
}

func (d *driver) text(part Part) string {
	if d.files[part] == nil {
		return ""
	}
	return string(d.files[part].data)
}

func (d *driver) commit(newData bool) Event {
	if sum := d.files[Checksum]; newData && sum != nil && sum.staged && d.text(Checksum) != d.text(Payload) {
		return Failed{Err: errors.New("wrong checksum"), Mismatch: true}
	}
	if d.diskErr != nil {
		return Failed{Err: d.diskErr}
	}
	d.record = &record{d.text(BinX), d.text(Payload), d.text(XML)}
	d.commits++
	if d.Kind == Record && newData {
		d.files[Checksum] = &fake{data: []byte(d.text(Payload))}
	}
	for _, f := range d.files {
		if f != nil {
			f.staged = false
		}
	}
	return Committed{newData}
}

// copier is a flag that stands for a program such as cp.
const copier = syscall.O_NOCTTY

// open returns 0 if it is refused.
func (d *driver) open(part Part, process, flags int) Handle {
	h, creates := Handle(len(d.opened)+1), d.files[part] == nil
	if creates {
		d.files[part], flags = &fake{staged: true}, flags|syscall.O_CREAT
	}
	d.opened[h] = &opened{part, process}
	if d.step(Open{Part: part, Handle: h, Process: process, Flags: flags, Copies: flags&copier != 0}).Err != nil {
		return 0
	}
	if flags&syscall.O_TRUNC != 0 {
		d.truncate(part, h, 0)
	}
	return h
}

func (d *driver) truncate(part Part, h Handle, size int) {
	if d.step(Truncate{part, h, int64(size)}).Verb == Wait {
		f := d.stage(part)
		f.resize(size)
		d.inspect()
	}
}

func (d *driver) writeAs(process int, h Handle, offset int, text string) code {
	part := d.opened[h].part
	f := d.files[part]
	if !d.Bars(part, h) {
		d.stage(part)
	}
	if err := d.step(Write{part, h, process, int64(offset), int64(len(text))}).Err; err != nil {
		return errnoOf(err)
	}
	f.resize(max(len(f.data), offset+len(text)))
	copy(f.data[offset:], text)
	copy(f.written[offset:], slices.Repeat([]bool{true}, len(text)))
	return 0
}

func (d *driver) write(h Handle, offset int, text string) code {
	return d.writeAs(d.opened[h].process, h, offset, text)
}

// flush is a close by the opener, unless c names another process.
func (d *driver) flush(h Handle, c Close) code {
	o := d.opened[h]
	if c.Process == 0 {
		c.Process = o.process
	}
	d.inspect()
	c.Part, c.Handle, c.Thread, c.Shared = o.part, h, c.Process, c.Shared && d.AsksIfShared(o.part, h, c.Process)
	return d.judge(c)
}

func (d *driver) release(h Handle) { d.judge(Release{d.opened[h].part, h}) }

func (d *driver) close(h Handle) code {
	defer d.release(h)
	return d.flush(h, Close{})
}

// putAs writes a whole file, as cp does.
func (d *driver) putAs(process int, part Part, text string) code {
	h := d.open(part, process, syscall.O_TRUNC)
	d.write(h, 0, text)
	return d.close(h)
}

func (d *driver) put(part Part, text string) code { return d.putAs(1, part, text) }

// rename puts a file in place in which each '0' is a gap.
func (d *driver) rename(part Part, text string) code {
	before, old := d.State, d.files[part]
	f := &fake{data: []byte(text), staged: true}
	for _, b := range f.data {
		f.written = append(f.written, b != '0')
	}
	d.files[part] = f
	errno := d.judge(Rename{part, File{Contents: d.measure(part, f)}})
	if errno != 0 {
		d.State, d.files[part] = before, old
	}
	return errno
}

func (d *driver) unlink(part Part) {
	d.files[part] = nil
	d.step(Unlink{part})
}

func (d *driver) sync() code { return d.judge(Sync{}) }
