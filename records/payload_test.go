package records

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio"
)

var (
	large       = lattice.Extents{8, 8, 8, 12}
	evenOddView = View{Order: lattice.EvenOdd, Grid: lattice.Extents{2, 1, 2, 1}, ByteOrder: LittleEndian}
)

// largeGroup spans several blocks. The second result is its payload in evenOddView.
func largeGroup() (g Group, viewed []byte) {
	g = noisyGroup(1, large, Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}})
	for rank := range must(field.LayoutOf(field.Description(g.Description), field.View(evenOddView))).Ranks() {
		viewed = append(viewed, g.Data[rank*576:][:576]...)
	}
	return g, swapped(viewed, 8)
}

func TestAnyRangeByManyReaders(t *testing.T) {
	g, want := largeGroup()
	for _, packaging := range []Packaging{{}, {Container: DIME, ChunkSize: 1001}, {Volumes: Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{1, 2, 1, 2}}} {
		p := must(open(t, create(t, large, packaging, g), Options{}).all()[0].Payload(evenOddView))
		var readers sync.WaitGroup
		for seed := range uint64(4) {
			readers.Go(func() {
				rng, stream, offset := rand.New(rand.NewPCG(seed, 0)), p.data.NewStream(), 0
				defer stream.Close()
				for range 60 {
					if rng.IntN(4) == 0 {
						offset = rng.IntN(len(want))
					}
					buffer := make([]byte, 1+rng.IntN(2<<rng.IntN(21)))
					part := want[offset:min(offset+len(buffer), len(want))]
					n, err := p.ReadAt(buffer, int64(offset))
					if !bytes.Equal(buffer[:n], part) || (err == nil) != (n == len(buffer)) {
						t.Errorf("ReadAt of %d bytes at %d: %d, %v", len(buffer), offset, n, err)
					}
					clear(buffer)
					lent, done, err := stream.Lend(t.Context(), buffer, int64(offset))
					if err != nil || !bytes.Equal(lent, part) {
						t.Errorf("Lend of %d bytes at %d: %v", len(buffer), offset, err)
					}
					done()
					offset += n
				}
			})
		}
		readers.Wait()
		_, _, err := p.data.NewStream().Lend(t.Context(), make([]byte, 8), -1)
		wantError(t, err, ErrInvalid)
	}
}

func TestNoCallGivesAByteOfADamagedRecord(t *testing.T) {
	g, _ := largeGroup()
	path := create(t, large, Packaging{}, g)
	data := must(os.ReadFile(path))
	data[len(data)*7/8]++
	save(t, path, data)
	record := func() *Record { return open(t, path, Options{}).Record(0) }
	_, err := record().Payload(evenOddView)
	wantError(t, err, ErrChecksum, "record 0")
	_, err = Read[complex128](record(), evenOddView)
	wantError(t, err, ErrChecksum, "record 0")
	_, err = ReadNode[complex128](record(), evenOddView, 0)
	wantError(t, err, ErrChecksum, "record 0")
	err = ReadSites(record(), evenOddView, Parallel, func([]int, []complex128) { t.Error("a site was given") })
	wantError(t, err, ErrChecksum, "record 0")
	_, err = readAll(open(t, path, Options{NoVerify: true}).all()[0], evenOddView)
	check(t, err)
}

func TestAChangeToAnyVolumeGivesTheOldBytesOrAnError(t *testing.T) {
	g, want := largeGroup()
	for _, readBefore := range []int{0, len(want)} {
		path := create(t, large, Packaging{Volumes: Partfile, Grid: lattice.Extents{1, 1, 1, 2}}, g)
		p := must(open(t, path, Options{}).Record(0).Payload(storedView))
		must(p.ReadAt(make([]byte, readBefore), 0))
		volume := must(os.OpenFile(path+".vol0001", os.O_WRONLY, 0))
		must(volume.WriteAt([]byte("spoiled"), must(volume.Stat()).Size()-1000))
		check(t, errors.Join(volume.Close(), os.Chtimes(volume.Name(), time.Time{}, time.Unix(1, 0))))
		if _, err := p.ReadAt(make([]byte, 500), p.Size()-1200); err == nil {
			t.Errorf("after reading %d bytes: no error", readBefore)
		}
	}
}

func TestAppendsFailNoReader(t *testing.T) {
	g, want := largeGroup()
	path := create(t, large, Packaging{}, g)
	f, w := open(t, path, Options{}), writer(t, path, WriteOptions{Mode: Append})
	for _, file := range []*File{f, w.File()} {
		p, got := must(file.Record(0).Payload(evenOddView)), make([]byte, len(want))
		for offset := 0; offset < len(want); offset += len(want) / 4 {
			must(p.ReadAt(got[offset:][:len(want)/4], int64(offset)))
			check(t, Write(w, Group{Description: Description{Kind: Global}}, []float64{1}))
		}
		if !bytes.Equal(got, want) {
			t.Error("wrong bytes")
		}
	}
	if !f.Outdated() || w.File().Outdated() || w.File().file.Verified() != 1 {
		t.Errorf("outdated: %v and %v; verified: %d", f.Outdated(), w.File().Outdated(), w.File().file.Verified())
	}
}

func TestASparseLatticePast32Bits(t *testing.T) {
	extents := lattice.Extents{192, 192, 192, 384}
	head := bytes.NewBuffer(pack(lime.Format(), headerPiece(extents, 0), privatePiece("QDP_Int", "I", 4, 1)))
	must(lime.Format().NewWriter(head, frame.Header{Type: qio.TypeBinary, Length: 4 * extents.Volume()}))
	file := must(os.Create(tempPath(t)))
	defer file.Close()
	must(file.Write(head.Bytes()))
	must(file.WriteAt([]byte{1, 2, 3, 4}, int64(head.Len())+4*extents.Volume()-4))
	p := must(open(t, file.Name(), Options{NoVerify: true}).Record(0).Payload(View{Order: lattice.EvenOdd, ByteOrder: LittleEndian}))
	got := make([]byte, 6)
	// The last site is the last of the even ones.
	if must(p.ReadAt(got, p.Size()/2-5)); !bytes.Equal(got, []byte{0, 4, 3, 2, 1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestLimits(t *testing.T) {
	_, err := Open(limeFile(t, headerPiece(lattice.Extents{1 << 20, 1 << 20}, 1), listPiece(4, 0)), Options{})
	wantError(t, err, ErrDamaged, "site lists")
	f := open(t, limeFile(t, headerPiece(lattice.Extents{1 << 40, 1 << 40}, 0), piece{qio.TypeBinary, nil}), Options{})
	wantError(t, f.Damage()[0], ErrDamaged, "limit")

	var head bytes.Buffer
	must(lime.Format().NewWriter(&head, frame.Header{Type: qio.TypeFileXML, Length: qio.MaxText + 8}))
	path := save(t, tempPath(t), head.Bytes())
	check(t, os.Truncate(path, int64(head.Len())+qio.MaxText+8))
	_, err = Open(path, Options{})
	wantError(t, err, ErrDamaged, "64 MiB")

	_, err = field.Completed(field.Description{Shape: []int{1 << 31, 1 << 31}}, small)
	wantError(t, err, ErrInvalid, "2^62")
}
