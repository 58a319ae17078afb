package flat

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/payload"
)

var all = []format.Format{NERSC, MILC, OpenQCD, HiRep}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns a new file of random bytes as links, and those bytes in big-endian rank order.
func written(t testing.TB, f format.Format, dims [4]int) (path string, links []byte) {
	t.Helper()
	d := linksReading(dims[:], 3, f.Writing.Bits[0]/8, true).Description
	links = make([]byte, d.Size())
	_, _ = rand.NewChaCha8([32]byte{}).Read(links)
	path = filepath.Join(t.TempDir(), "file")
	out, err := f.Writing.Create(t.Context(), format.Target{Path: path})
	check(t, err)
	source := field.Source{Description: d, Storage: lattice.Contiguous{Data: links, SiteSize: d.SiteSize()}, BigEndian: true}
	check(t, out.Add(t.Context(), format.Output{Source: source, Confirm: func() error { return nil }, Measured: format.Measured{Plaquette: 0.5}}))
	check(t, out.Publish(t.Context()))
	return path, links
}

func open(t testing.TB, f format.Format, path string) (*payload.Ledger, error) {
	t.Helper()
	file, err := disk.OpenContents(path)
	check(t, err)
	index, err := f.Open(file, format.Options{Name: path, Reading: format.Reading{Type: f.Name}})
	if err != nil {
		return nil, err
	}
	t.Cleanup(index.Watch().Release)
	return payload.NewLedger(index.Watch(), index.Record(0), payload.Options{NoVerify: !index.Record(0).Heading().Checkable})
}

func readAll(l *payload.Ledger) ([]byte, error) {
	p, err := payload.New(l.Source(), field.StoredView, l)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err = p.Copy(context.Background(), &data)
	return data.Bytes(), err
}

// The lattice takes several blocks, which end within a site and within a line of sites.
func TestWrittenFilesReadBack(t *testing.T) {
	for _, f := range all {
		path, want := written(t, f, [4]int{8, 6, 12, 10})
		l, err := open(t, f, path)
		check(t, err)
		if got, err := readAll(l); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: other links, or %v", f.Name, err)
		}
	}
}

// Views ask a storage for any part of evenly spaced sites.
func TestAnyMoveFetchesItsBytes(t *testing.T) {
	const sites, siteSize = 4 * 6 * 2 * 8, 576
	random := rand.New(rand.NewPCG(1, 2))
	path, links := written(t, OpenQCD, [4]int{4, 6, 2, 8})
	lattice.SwapWords(links, 8)
	l, err := open(t, OpenQCD, path)
	check(t, err)
	shuffled, positions := make([]byte, len(links)), make([]uint32, sites)
	for rank, position := range random.Perm(sites) {
		positions[rank] = uint32(position)
		copy(shuffled[position*siteSize:], links[rank*siteSize:][:siteSize])
	}
	for _, storage := range []lattice.Storage{l.Source().Storage, listedSites{lattice.Contiguous{Data: shuffled, SiteSize: siteSize}, positions}} {
		for range 1000 {
			m := lattice.Move{Position: random.Int64N(sites), Step: 1 + random.Int64N(1+random.Int64N(50)), Skip: 8 * random.IntN(72)}
			m.Count, m.Size = 1+random.Int64N(1+(sites-1-m.Position)/m.Step), 8+8*random.IntN(72-m.Skip/8)
			m.Pitch = m.Size + 8*random.IntN(3)
			want := make([]byte, int(m.Count-1)*m.Pitch+m.Size)
			got := slices.Clone(want)
			lattice.Contiguous{Data: links, SiteSize: siteSize}.Fetch(want, m)
			check(t, l.Fill(got, func() { storage.Fetch(got, m) }))
			if !bytes.Equal(got, want) {
				t.Fatalf("%T: %+v gives other bytes", storage, m)
			}
		}
	}
}

func TestAChangedFileGivesItsOldBytesOrAnError(t *testing.T) {
	for _, f := range all {
		for _, offset := range []int64{16, 5000} {
			path, want := written(t, f, [4]int{2, 2, 2, 4})
			l, err := open(t, f, path)
			check(t, err)
			_, err = readAll(l)
			check(t, err)
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			check(t, err)
			_, err = file.WriteAt([]byte("changed"), offset)
			check(t, errors.Join(err, file.Close()))
			// The file's clock may be too coarse to show so quick a change.
			check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
			if got, err := readAll(l); !errors.Is(err, errs.ErrChanged) && !bytes.Equal(got, want) {
				t.Errorf("%s, changed at %d: other bytes, with %v", f.Name, offset, err)
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, each := range all {
		path, _ := written(f, each, [4]int{2, 2, 2, 2})
		data, err := os.ReadFile(path)
		check(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "file")
		check(t, os.WriteFile(path, data, 0o644))
		for _, each := range append(all, NPY, OpenQCDSpinor) {
			l, err := open(t, each, path)
			if err == nil {
				_, err = readAll(l)
			}
			if err != nil && !errors.Is(err, errs.ErrDamaged) && !errors.Is(err, errs.ErrNotQIO) && !errors.Is(err, errs.ErrUnsupported) && !errors.Is(err, errs.ErrInvalid) {
				t.Errorf("%s: an error of no class: %v", each.Name, err)
			}
		}
	})
}
