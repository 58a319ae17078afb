package payload

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

// An array is a fixture that holds more fields than one tile does, on an odd number of sites.
type array struct{ *fixture }

var manyFields = field.Description{Extents: lattice.Extents{5, 7, 9, 13}, Element: dtype.Float64, Shape: []int{300}, Typesize: 8, Datacount: 300}

func (a array) Stored() (format.Stored, error) {
	stored, err := a.fixture.Stored()
	stored.SiteSize = manyFields.SiteSize()
	stored.Source = func(parts []lattice.Storage) field.Source {
		return field.Source{Description: manyFields, Storage: parts[0], BigEndian: true}
	}
	return stored, err
}

// transposed returns a payload, and its bytes as they are read a field at a time.
func transposed(t *testing.T, view field.View) (*fixture, *Payload, []byte) {
	f := newFixtureOf(t, int(manyFields.Size()), true)
	l, err := NewLedger(f.watch, array{f}, Options{CacheDir: f.cache})
	f.check(err)
	p, err := New(l.Source(), view, l)
	f.check(err)
	p = p.Behind([]byte("header"))
	want := make([]byte, p.Size())
	_, err = p.ReadAt(want, 0)
	f.check(err)
	return f, p, want
}

func TestTilesGiveTheBytesOfOneFieldAtATime(t *testing.T) {
	for _, view := range []field.View{{Layout: "quda"}, {Layout: "qdp", Grid: lattice.Extents{1, 1, 3, 1}, Time: field.TimeRange{From: 1}}} {
		f, p, want := transposed(t, view)
		var copied bytes.Buffer
		f.check(p.Copy(t.Context(), &copied))
		drafted := make([]byte, p.Size())
		f.check(p.DraftInto(t.Context(), drafted))
		file, err := os.Create(filepath.Join(t.TempDir(), "out"))
		f.check(err)
		f.check(p.DraftAt(t.Context(), file))
		f.check(file.Close())
		written, err := os.ReadFile(file.Name())
		f.check(err)
		for name, got := range map[string][]byte{"Copy": copied.Bytes(), "DraftInto": drafted, "DraftAt": written} {
			if !bytes.Equal(got, want) {
				t.Errorf("%s differs in %+v", name, view)
			}
		}
	}
}

func TestAShelfServesReadsInAnyOrder(t *testing.T) {
	f, p, want := transposed(t, field.View{Layout: "quda", Grid: lattice.Extents{1, 1, 3, 1}})
	inFile := func(fields int64) func(*shelved) {
		return func(s *shelved) {
			s.inMemory, s.shelf = false, fileShelf{newFileShelf(1).(fileShelf).file, fields * p.arranged.Stretch()}
		}
	}
	for name, prepare := range map[string]func(*shelved){
		"in memory":          func(*shelved) {},
		"in a file":          inFile(900),
		"in a small file":    inFile(200),
		"in one that breaks": func(s *shelved) { inFile(900)(s); s.shelf.close() },
	} {
		s, random := p.shelved(), rand.New(rand.NewPCG(1, 2))
		prepare(s)
		s.patience = 200_000
		for n, offset := 0, int64(0); n < 60; n++ {
			if n%15 == 14 || offset == p.Size() {
				offset = random.Int64N(p.Size())
			}
			got, done, err := s.borrow(t.Context(), make([]byte, min(1+random.Int64N(400_000), p.Size()-offset)), offset)
			f.check(err)
			if !bytes.Equal(got, want[offset:][:len(got)]) {
				t.Fatalf("%s: read %d, at %d, differs", name, n, offset)
			}
			offset += int64(len(got))
			done()
		}
		if used := s.shelf != nil; used == (name == "in one that breaks") {
			t.Errorf("%s: the shelf's use is %v", name, used)
		}
		s.close()
	}
}
