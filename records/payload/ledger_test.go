package payload

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
)

const (
	sections = 6
	size     = sections * sectionSize
)

// A fixture is a file that is nothing but one record, with a checksum that the test holds.
type fixture struct {
	format.Record
	*testing.T
	data    []byte
	path    string
	file    *disk.Contents
	watch   *disk.Watch
	want    *format.Share
	summed  atomic.Int64
	rotten  atomic.Bool // the bytes give other sums, though the file has no new version
	touches int64
	cache   string
}

func newFixture(t *testing.T, checked bool, spoiled ...int64) *fixture {
	return newFixtureOf(t, size, checked, spoiled...)
}

func newFixtureOf(t *testing.T, size int, checked bool, spoiled ...int64) *fixture {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return fixtureOf(t, data, checked, spoiled...)
}

func fixtureOf(t *testing.T, data []byte, checked bool, spoiled ...int64) *fixture {
	f := &fixture{T: t, cache: t.TempDir(), data: data, path: filepath.Join(t.TempDir(), "file")}
	if checked {
		f.want = new(format.Share)
		for section := range slices.Chunk(f.data, sectionSize) {
			*f.want = f.want.Xor(format.Unchecked{}.Sum(0, 0, section))
		}
	}
	f.check(os.WriteFile(f.path, f.data, 0o644))
	for _, at := range spoiled {
		f.flip(at)
	}
	var err error
	f.file, err = disk.OpenContents(f.path)
	f.check(err)
	f.watch = disk.NewWatch("file", func() bool { return true })
	f.watch.Add(f.file)
	t.Cleanup(f.watch.Release)
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) flip(at int64) {
	data, err := os.ReadFile(f.path)
	f.check(err)
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	f.check(err)
	_, err = file.WriteAt([]byte{^data[at]}, at)
	f.check(errors.Join(err, file.Close()))
	f.touch()
}

// touch gives a new version however coarse the clock is.
func (f *fixture) touch() {
	f.touches++
	f.check(os.Chtimes(f.path, time.Time{}, time.Unix(f.touches, 0)))
}

func (f *fixture) Heading() format.Heading { return format.Heading{} }
func (f *fixture) Claims() format.Claims   { return format.Claims{} }

func (f *fixture) Stored() (format.Stored, error) {
	size := int64(len(f.data))
	return format.Stored{
		Parts: []disk.Span{disk.SpanOf(f.file, "", 0, size)}, SiteSize: 8, Digest: f,
		Source: func(parts []lattice.Storage) field.Source {
			return field.Source{Description: field.Description{Extents: lattice.Extents{int(size / 8)}, Element: dtype.Float64}, Storage: parts[0], BigEndian: true}
		},
	}, nil
}

func (f *fixture) Sum(part int, offset int64, data []byte) format.Share {
	f.summed.Add(1)
	if f.rotten.Load() {
		data = data[1:]
	}
	return format.Unchecked{}.Sum(part, offset, data)
}

func (f *fixture) Add(a, b format.Share) format.Share { return a.Xor(b) }

func (f *fixture) Check(total format.Share) error {
	switch {
	case f.want == nil:
		return format.ErrUnchecked
	case total != *f.want:
		return errs.ErrChecksum
	default:
		return nil
	}
}

func (f *fixture) payload() *Payload {
	f.check(f.watch.Check())
	l, err := NewLedger(f.watch, f, Options{Label: "record 0", CacheDir: f.cache})
	f.check(err)
	p, err := New(l.Source(), field.StoredView, l)
	f.check(err)
	return p
}

// read fails the test if it gets wrong bytes with no error.
func (f *fixture) read(p *Payload, offset, length int64) error {
	f.Helper()
	got := make([]byte, length)
	_, err := p.ReadAt(got, offset)
	if err == nil && !bytes.Equal(got, f.data[offset:][:length]) {
		f.Fatalf("wrong bytes at %d, and no error", offset)
	}
	return err
}

func TestEachSectionIsSummedOnce(t *testing.T) {
	f := newFixture(t, true)
	p := f.payload()
	for range 2 {
		f.check(f.read(p, 0, size))
	}
	f.check(f.payload().DraftInto(t.Context(), make([]byte, size)))
	if n := f.summed.Load(); n != 2*sections {
		t.Errorf("two reads and a draft summed %d sections", n)
	}
}

func TestNoByteLeavesBeforeTheVerdict(t *testing.T) {
	f := newFixture(t, true, size-1)
	var out bytes.Buffer
	for _, err := range []error{
		f.read(f.payload(), 0, 1),
		f.read(f.payload(), size, 0),
		f.payload().Behind([]byte("header")).Slice(0, 8).Copy(t.Context(), &out),
		f.payload().Slice(0, 8).DraftInto(t.Context(), make([]byte, 8)),
	} {
		if !errors.Is(err, errs.ErrChecksum) || out.Len() > 0 {
			t.Errorf("got %v, and %d bytes", err, out.Len())
		}
	}
}

func TestAWaitCanBeCancelledAndTakenUpAgain(t *testing.T) {
	p := newFixture(t, true).payload()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Await(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := p.Await(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestANewVersionGivesTheOldBytesOrAnError(t *testing.T) {
	for _, readBefore := range []int64{0, sectionSize, size} {
		f := newFixture(t, true)
		p := f.payload()
		f.check(f.read(p, 0, readBefore))
		f.flip(4 * sectionSize)
		if err := f.read(p, 4*sectionSize, 8); err == nil {
			t.Errorf("after reading %d bytes: no error", readBefore)
		}

		f = newFixture(t, true)
		p = f.payload()
		f.check(f.read(p, 0, readBefore))
		f.touch()
		f.check(f.read(p, 0, size))
	}
}

func TestMendingDoesNotVouchForWhatWasReadBefore(t *testing.T) {
	f := newFixture(t, true, 3)
	early := f.payload()
	f.check(early.draft(make([]byte, 8), 0))
	f.flip(3)
	if err := early.Await(t.Context()); err == nil {
		t.Error("a draft has a damaged start and a good verdict")
	}
	if early.ledgers[0].Join() {
		t.Error("new readers would share the old verdict")
	}
	f.check(f.read(f.payload(), 0, size))
}

func TestWithNoChecksumAWriteFailsReadsButARenameDoesNot(t *testing.T) {
	f := newFixture(t, false)
	p := f.payload()
	f.check(os.Rename(f.path, f.path+".moved"))
	f.path += ".moved"
	f.check(f.read(p, 0, sectionSize))
	f.flip(size - 1)
	if err := f.read(p, size-8, 8); !errors.Is(err, errs.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestALateReaderSeesRotSinceTheVerdict(t *testing.T) {
	f := newFixture(t, true)
	p := f.payload()
	f.check(f.read(p, 0, size))
	f.rotten.Store(true)
	if !p.ledgers[0].Join() {
		t.Error("the verdict is not shared")
	}
	if err := f.read(p, sectionSize, 8); !errors.Is(err, errs.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
