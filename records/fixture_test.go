package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
)

const fixedDate = "Thu Jan  1 00:00:00 2004 UTC"

var (
	small      = lattice.Extents{2, 2, 1, 2}
	storedView = View{ByteOrder: BigEndian}
	littleView = View{ByteOrder: LittleEndian}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for steps that only prepare a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t testing.TB, err, class error, words ...string) {
	t.Helper()
	if err == nil || class != nil && !errors.Is(err, class) {
		t.Fatalf("got the error %v, want one of the class %v", err, class)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("the error %q does not say %q", err, word)
		}
	}
}

func noise(seed uint64, size int64) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

func swapped(data []byte, wordSize int) []byte {
	data = slices.Clone(data)
	for word := range slices.Chunk(data, wordSize) {
		slices.Reverse(word)
	}
	return data
}

// plainSum follows the definition of the checksum, for sites in rank order.
func plainSum(data []byte, siteSize int) (sum lattice.Checksum) {
	for rank := range len(data) / siteSize {
		crc := crc32.ChecksumIEEE(data[rank*siteSize:][:siteSize])
		sum = sum.Combine(lattice.Checksum{A: bits.RotateLeft32(crc, rank%29), B: bits.RotateLeft32(crc, rank%31)})
	}
	return sum
}

// A piece is a physical record of a hand-made file.
type piece struct {
	frameType string
	data      []byte
}

func textPiece(frameType, format string, args ...any) piece {
	return piece{frameType, fmt.Appendf(nil, format, args...)}
}

func sumPiece(data []byte, siteSize int) piece {
	return piece{qio.TypeChecksum, scidac.Checksum(plainSum(data, siteSize)).Marshal()}
}

func headerPiece(extents lattice.Extents, volumeFormat int) piece {
	return piece{qio.TypePrivateFile, scidac.File{Dims: extents, VolumeFormat: volumeFormat}.Marshal()}
}

func privatePiece(datatype, precision string, typesize, datacount int) piece {
	return piece{qio.TypePrivate, scidac.Record{Datatype: datatype, Precision: precision, Typesize: typesize, Datacount: datacount}.Marshal()}
}

func listPiece(width int, ranks ...int64) piece {
	p := piece{frameType: qio.TypeSiteList}
	for _, rank := range ranks {
		p.data = append(p.data, binary.BigEndian.AppendUint64(nil, uint64(rank))[8-width:]...)
	}
	return p
}

func pack(format frame.Format, pieces ...piece) []byte {
	var file bytes.Buffer
	for _, p := range pieces {
		w := must(format.NewWriter(&file, frame.Header{Type: p.frameType, Length: int64(len(p.data)), Begins: true, Ends: true}))
		must(w.Write(p.data))
	}
	return file.Bytes()
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "file") }

func save(t testing.TB, path string, data []byte) string {
	t.Helper()
	check(t, os.WriteFile(path, data, 0o644))
	return path
}

func limeFile(t testing.TB, pieces ...piece) string {
	return save(t, tempPath(t), pack(lime.Format(), pieces...))
}

func open(t testing.TB, path string, options Options) *File {
	t.Helper()
	f, err := Open(path, options)
	check(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func writer(t testing.TB, path string, options WriteOptions) *Writer {
	t.Helper()
	w, err := OpenWriter(path, options)
	check(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

// noisyGroup has random big-endian data in rank order.
func noisyGroup(seed uint64, extents lattice.Extents, d Description) Group {
	d.Extents, d.Date = extents, fixedDate
	return Group{Description: d, XML: fmt.Appendf(nil, "<record>%d</record>", seed), View: storedView, Data: noise(seed, d.Size())}
}

// mixedGroups has each kind of record that can be written, on the small lattice.
func mixedGroups() []Group {
	return []Group{
		noisyGroup(1, small, Description{Element: dtype.Complex128, Shape: []int{3}}),
		noisyGroup(2, small, Description{Kind: Global, Element: dtype.Float64, Shape: []int{5}}),
		noisyGroup(3, small, Description{Kind: Hypercube, Element: dtype.Float32, Box: lattice.Box{Lower: []int{0, 1, 0, 1}, Upper: []int{1, 1, 0, 1}}}),
		noisyGroup(4, small, Description{Element: dtype.Complex64, Shape: []int{4, 2, 2}}),
	}
}

func create(t testing.TB, extents lattice.Extents, packaging Packaging, groups ...Group) string {
	t.Helper()
	path := tempPath(t)
	w := writer(t, path, WriteOptions{Extents: extents, XML: []byte("<file/>"), Packaging: packaging})
	for _, g := range groups {
		check(t, w.Append(g))
	}
	check(t, w.Close())
	return path
}

func (f *File) all() (records []*Record) {
	for n := range f.NumRecords() {
		records = append(records, f.Record(n))
	}
	return records
}

func storedSum(r *Record) lattice.Checksum {
	sum := r.record.Checksum
	return sum
}

func completed(d Description) Description {
	return Description(must(field.Completed(field.Description(d), small)))
}

func binaryFrame(g qio.Group) int32   { return g.Binary }
func checksumFrame(g qio.Group) int32 { return g.Checksum }
func binxFrame(g qio.Group) int32     { return g.BinX }

// frameOf returns where one of a record's frames lies.
func frameOf(r *Record, which func(qio.Group) int32) disk.Span {
	indexed := r.record.Indexed().(*qio.Record)
	return indexed.Frame(which(indexed.Group()))
}

func readAll(r *Record, view View) ([]byte, error) {
	p, err := r.Payload(view)
	if err != nil {
		return nil, err
	}
	data := make([]byte, p.Size())
	_, err = io.ReadFull(io.NewSectionReader(p, 0, p.Size()), data)
	return data, err
}

func wantPayload(t testing.TB, r *Record, view View, want []byte) {
	t.Helper()
	got, err := readAll(r, view)
	check(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("record %d has the wrong payload in the view %v", r.Number, view)
	}
}

func wantGroups(t testing.TB, f *File, groups ...Group) {
	t.Helper()
	if len(f.all()) != len(groups) || len(f.Damage()) > 0 {
		t.Fatalf("got %d records and the damage %v, want %d sound ones", len(f.all()), f.Damage(), len(groups))
	}
	for n, r := range f.all() {
		if xml := must(r.XML()); !bytes.Equal(xml, groups[n].XML) || r.Kind != groups[n].Kind || !r.record.Checkable {
			t.Fatalf("record %d is %s with the XML %q; checkable: %v", n, r.Kind, xml, r.record.Checkable)
		}
		wantPayload(t, r, groups[n].View, groups[n].Data)
	}
}

func entriesOf(dir string) (names []string) {
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return names
}

func wantSameBytes(t testing.TB, got, want string) {
	t.Helper()
	if !bytes.Equal(must(os.ReadFile(got)), must(os.ReadFile(want))) {
		t.Fatalf("%s differs from %s", got, want)
	}
}
