package records

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
)

func TestABatchEqualsItsAppendsAndSyncsAsOftenAsOne(t *testing.T) {
	var many []Group
	for range 50 {
		many = append(many, mixedGroups()...)
	}
	for _, packaging := range []Packaging{{}, {Container: DIME, ChunkSize: 50}, asSet(Packaging{})} {
		var syncs []int
		for _, groups := range [][]Group{many[:1], many[:5], many} {
			path := create(t, small, packaging)
			d, undo := disktest.Divert(filepath.Dir(path))
			w := writer(t, path, WriteOptions{Mode: Append, Packaging: packaging})
			check(t, w.AppendAll(t.Context(), groups...))
			undo()
			syncs = append(syncs, d.Syncs)
			f := open(t, path, Options{})
			wantGroups(t, f, groups...)
			if len(groups) == 5 {
				wantSameBytes(t, f.file.Paths()[0], open(t, create(t, small, packaging, groups...), Options{}).file.Paths()[0])
			}
		}
		if syncs[0] != syncs[2] || syncs[0] > 8 {
			t.Errorf("1, 5 and 200 records take %v syncs", syncs)
		}
	}
}

func TestOneBadRecordFailsItsBatch(t *testing.T) {
	groups := mixedGroups()
	path, same := create(t, small, Packaging{}, groups[0]), create(t, small, Packaging{}, groups[0])
	w := writer(t, path, WriteOptions{Mode: Append})
	bad := groups[3]
	bad.Checksum = &lattice.Checksum{A: 1}
	wantError(t, w.AppendAll(t.Context(), groups[1], groups[2], bad), ErrChecksum)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, w.AppendAll(cancelled, groups...), context.Canceled)
	_, err := w.RemoveAll(cancelled, must(ParseSelection("0")))
	wantError(t, err, context.Canceled)
	if removed := must(w.RemoveAll(t.Context(), Selection{})); removed != 0 {
		t.Errorf("an empty Selection removed %d records", removed)
	}
	wantSameBytes(t, path, same)
	check(t, w.AppendAll(t.Context(), groups[1:]...))
	wantGroups(t, w.File(), groups...)
}

// At every step of a batch, readers see no damage. If another program then adds to the file, nothing is cut.
func TestABatchThatWasAddedToIsNeverCut(t *testing.T) {
	eachContainer(t, func(t *testing.T, packaging Packaging) {
		groups := mixedGroups()
		path := create(t, small, packaging, groups[0])
		start := len(must(os.ReadFile(path)))
		theirs := must(os.ReadFile(create(t, small, packaging, groups[:2]...)))[start:]
		d, undo := disktest.Divert(filepath.Dir(path))
		defer undo()
		var pending [][]byte
		d.BeforeCall = func() {
			f := open(t, path, Options{})
			if n := f.NumRecords(); len(f.Damage()) > 0 || n != 1 && n != len(groups) {
				t.Errorf("a reader sees %d records and the damage %v", n, f.Damage())
			}
			if f.file.Pending() {
				pending = append(pending, must(os.ReadFile(path)))
			}
		}
		check(t, writer(t, path, WriteOptions{Mode: Append}).AppendAll(t.Context(), groups[1:]...))
		if len(pending) < 4 {
			t.Fatalf("the tail was pending at only %d steps", len(pending))
		}
		for _, data := range pending {
			added := save(t, tempPath(t), slices.Concat(data, theirs))
			_, err := OpenWriter(added, WriteOptions{Mode: Append})
			wantError(t, err, ErrDamaged)
			if len(must(os.ReadFile(added))) != len(data)+len(theirs) {
				t.Error("the file was cut")
			}
		}
	})
}

func TestAnAppendNeverLooksLikeDamage(t *testing.T) {
	for _, packaging := range []Packaging{{}, asSet(Packaging{})} {
		path := create(t, small, packaging)
		_, undo := disktest.Divert(filepath.Dir(path)) // with no syncs, the steps follow each other closely
		w := writer(t, path, WriteOptions{Mode: Append})
		done, stop := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		readers.Go(func() {
			for done.Err() == nil {
				f, err := Open(path, Options{})
				if err == nil {
					err = errors.Join(append(f.Damage(), f.Close())...)
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
		bad := mixedGroups()[0]
		bad.Checksum = new(lattice.Checksum)
		for range 40 {
			if err := errors.Join(w.Append(laterGroup), w.AppendAll(t.Context(), mixedGroups()[:2]...)); err != nil || w.Append(bad) == nil {
				t.Error(err)
			}
		}
		stop()
		readers.Wait()
		undo()
	}
}

func TestReadersDoNotWaitForAChange(t *testing.T) {
	groups := mixedGroups()
	path := create(t, small, Packaging{}, groups...)
	d, undo := disktest.Divert(filepath.Dir(path))
	defer undo()
	w := writer(t, path, WriteOptions{Mode: Append})
	// This would never return if a reader needed a lock that the change holds.
	d.BeforeCall = func() { wantPayload(t, w.File().Record(0), storedView, groups[0].Data) }
	check(t, errors.Join(w.Remove(1), w.Append(groups[1]), w.SetFileXML([]byte("<new/>"))))
}

func TestTruncateChecksItsOptionsFirst(t *testing.T) {
	path, same := create(t, small, Packaging{}, mixedGroups()...), create(t, small, Packaging{}, mixedGroups()...)
	for name, options := range map[string]WriteOptions{
		"no extents": {},
		"word size":  {Extents: small, Reading: Options{WordSize: 3}},
		"hint":       {Extents: small, Reading: Options{Extents: lattice.Extents{0}}},
		"chunks":     {Extents: small, Packaging: Packaging{ChunkSize: 8}},
		"grid":       {Extents: small, Packaging: Packaging{Container: DIME, Native: true, Grid: lattice.Extents{3, 1, 1, 1}}},
		"XML":        {Extents: small, XML: []byte("a\x00b")},
		"cache":      {Extents: small, Packaging: Packaging{Container: DIME, Native: true}, Reading: Options{CacheDir: same}},
	} {
		options.Mode = Truncate
		if _, err := OpenWriter(path, options); err == nil {
			t.Fatalf("%s: it was accepted", name)
		}
		wantSameBytes(t, path, same)
	}
}

func TestBakeLeavesAFileThatAppearsMeanwhile(t *testing.T) {
	g := mixedGroups()[2]
	r, out := open(t, create(t, small, Packaging{}, g), Options{}).Record(0), tempPath(t)
	wantError(t, r.Bake(t.Context(), out, storedView, func(int64) { save(t, out, []byte("theirs")) }), os.ErrExist)
	if left := entriesOf(filepath.Dir(out)); string(must(os.ReadFile(out))) != "theirs" || len(left) != 1 {
		t.Fatalf("the directory has %v", left)
	}
	check(t, os.Remove(out))
	check(t, r.Bake(t.Context(), out, View{Float: 64}, nil))
	array := must(sealed.Open(out, g.Box.Extents().Volume(), 2*field.Description(g.Description).SiteSize()))
	defer array.Close()
	if !array.Sealed() || !bytes.Equal(array.Bytes(), must(readAll(r, View{Float: 64}))) {
		t.Error("the array is not the sealed payload")
	}
}

func TestWarningsAboutILDG(t *testing.T) {
	gauge, other := mixedGroups()[3], mixedGroups()[0]
	for name, c := range map[string]struct {
		ildg   bool
		groups []Group
		want   []string
	}{
		"one gauge field":  {true, []Group{gauge}, nil},
		"not ILDG":         {false, []Group{gauge, other}, nil},
		"a second record":  {true, []Group{gauge, gauge}, []string{"Grid and tmLQCD"}},
		"no gauge field":   {true, []Group{other}, []string{"no effect"}},
		"both, one by one": {true, []Group{gauge, other}, []string{"Grid and tmLQCD", "no effect"}},
	} {
		var got []string
		w := writer(t, tempPath(t), WriteOptions{Extents: small, Packaging: Packaging{ILDG: c.ildg}, Warn: func(text string) { got = append(got, text) }})
		for _, g := range c.groups {
			check(t, w.Append(g))
		}
		if !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: the warnings are %q", name, got)
		}
	}
}
