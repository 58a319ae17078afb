package records

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// A stored frame has its header too, so that equal ones are equal byte for byte.
type storedFrame struct{ frameType, bytes string }

func storedFrames(path string) (frames []storedFrame) {
	data := must(os.ReadFile(path))
	for offset := int64(0); offset+1 < int64(len(data)); {
		f := must(lime.Format().Parse(bytes.NewReader(data), offset, int64(len(data))))
		start, _ := f.Locate(0)
		frames, offset = append(frames, storedFrame{f.Type, string(data[offset:max(start+f.Length, offset+144)])}), f.End
	}
	return frames
}

// difference returns the types of the frames that are only in the old file, and only in the new one.
func difference(old, now []storedFrame) (gone, added []string) {
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	for _, f := range now {
		at := slices.Index(old, f)
		if at < 0 {
			added = append(added, f.frameType)
			continue
		}
		for _, skipped := range old[:at] {
			gone = append(gone, skipped.frameType)
		}
		old = old[at+1:]
	}
	for _, f := range old {
		gone = append(gone, f.frameType)
	}
	return gone, added
}

// An editing is a copy of a file, open for writing.
type editing struct {
	*testing.T
	*Writer
	path     string
	original *File
	warnings []string
}

func edit(t *testing.T, original string) *editing {
	e := &editing{T: t, path: save(t, tempPath(t), must(os.ReadFile(original))), original: open(t, original, Options{})}
	_, undo := disktest.Divert(filepath.Dir(e.path)) // it syncs nothing, and so is quick
	t.Cleanup(undo)
	e.Writer = writer(t, e.path, WriteOptions{Mode: Append, Warn: func(text string) { e.warnings = append(e.warnings, text) }})
	return e
}

// wantChanged checks that no frame went or came unless its type ends in one of the suffixes.
func (e *editing) wantChanged(suffixes ...string) {
	e.Helper()
	gone, added := difference(storedFrames(e.original.file.Paths()[0]), storedFrames(e.path))
	for _, frameType := range slices.Concat(gone, added) {
		if !slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(frameType, s) }) {
			e.Errorf("%v went and %v came, but only %v should change", gone, added, suffixes)
			return
		}
	}
}

// wantRecords opens the file afresh. It must be sound, and its records those of the original with these numbers; -1 is a new one.
func (e *editing) wantRecords(numbers ...int) *File {
	e.Helper()
	f := open(e, e.path, Options{})
	if f.NumRecords() != len(numbers) || len(f.Damage()) > 0 || f.file.Pending() {
		e.Fatalf("it has %d records and the damage %v, want %d", f.NumRecords(), f.Damage(), len(numbers))
	}
	for now, n := range numbers {
		check(e, f.Record(now).Check(e.Context(), nil))
		if n >= 0 {
			wantPayload(e, f.Record(now), storedView, must(readAll(e.original.Record(n), storedView)))
			if got, want := f.Record(now), e.original.Record(n); got.Kind != want.Kind || !slices.Equal(got.Shape, want.Shape) {
				e.Errorf("record %d became %v", n, got.Description)
			}
		}
	}
	return f
}

func (e *editing) all() (numbers []int) {
	return must(Selection{}.OrAll(e.original.NumRecords()).Numbers(e.original.NumRecords()))
}

func limeSamples(t *testing.T) (paths []string) {
	for _, path := range must(filepath.Glob(filepath.Join(sample(t, ""), "*", "*"))) {
		if data, _ := os.ReadFile(path); qio.IsLIME(data, 0) && !strings.Contains(path, ".vol") && len(data) < 4<<20 {
			if f, err := Open(path, Options{}); err == nil && len(f.Damage()) == 0 && !f.file.Pending() && f.Close() == nil {
				paths = append(paths, path)
			}
		}
	}
	if len(paths) < 20 {
		t.Fatalf("found only %d samples", len(paths))
	}
	return paths
}

func TestEveryLIMESampleTakesEdits(t *testing.T) {
	t.Parallel()
	for _, path := range limeSamples(t) {
		for name, test := range map[string]func(*editing){
			"XML": testXMLEdits, "raw": testRawEdits, "replace": testReplacing, "reshape": testReshaping, "remove": testRemoving, "append": testAppending,
		} {
			t.Run(filepath.Base(path)+" "+name, func(t *testing.T) { test(edit(t, path)) })
		}
	}
}

func testXMLEdits(e *editing) {
	last := e.original.NumRecords() - 1
	check(e, e.SetRecordXML(last, []byte("<record/>")))
	e.wantRecords(e.all()...)
	// Some programs say in the file's XML what the records are.
	xml := append(must(e.original.XML()), "<!-- edited -->"...)
	check(e, e.SetFileXML(xml))
	f := e.wantRecords(e.all()...)
	if got := must(f.Record(last).XML()); string(got) != "<record/>" || !bytes.Equal(must(f.XML()), xml) {
		e.Errorf("the XML is %q and %q", got, must(f.XML()))
	}
	e.wantChanged("scidac-record-xml", "scidac-file-xml")
}

func testRawEdits(e *editing) {
	var edited []string
	for n := range min(e.original.RawCount(), 20) {
		frameType, _ := e.original.Raw(n)
		err := e.SetRaw(n, []byte("mended\n"))
		if !e.original.file.RawEditable(n) {
			wantError(e, err, ErrInvalid, frameType)
			continue
		}
		check(e, err)
		edited = append(edited, frameType)
		if now := storedFrames(e.path)[n]; now.frameType != frameType || now.bytes[144:] != "mended\n" {
			e.Errorf("frame %d is now %q", n, now)
		}
	}
	e.wantRecords(e.all()...)
	e.wantChanged(edited...)
}

func testReplacing(e *editing) {
	old := e.original.Record(0)
	g := Group{Description: old.Description, XML: must(old.XML()), View: storedView, Data: noise(1, old.Size())}
	check(e, e.Replace(0, g))
	f := e.wantRecords(append([]int{-1}, e.all()[1:]...)...)
	wantPayload(e, f.Record(0), storedView, g.Data)
	e.wantChanged("-binary-data", "scidac-checksum")
	if f.Record(0).record.Checkable != old.record.Checkable {
		e.Error("the checksum came or went")
	}
	// Putting the old data back gives the old file, but for the spelling of its checksum.
	g.Data = must(readAll(old, storedView))
	check(e, e.Replace(0, g))
	e.wantChanged("scidac-checksum")
	if got := e.File().Record(0).record.Checksum; got != storedSum(old) {
		e.Errorf("the checksum is %s, want %s", got, storedSum(old))
	}
}

func testReshaping(e *editing) {
	g := noisyGroup(1, e.original.Extents(), Description{Kind: Global, Element: dtype.Float64, Shape: []int{7}})
	err := e.Replace(0, g)
	if e.original.Extents() == nil {
		wantError(e, err, ErrInvalid, "extents")
		return
	}
	check(e, err)
	wantPayload(e, e.wantRecords(append([]int{-1}, e.all()[1:]...)...).Record(0), storedView, g.Data)
	e.wantChanged("-binary-data", "-checksum", "-xml", "-format", "-lfn")
}

func testRemoving(e *editing) {
	check(e, e.Remove(0))
	e.wantRecords(e.all()[1:]...)
	must(e.RemoveAll(e.Context(), Selection{}.OrAll(e.File().NumRecords())))
	e.wantRecords()
	e.wantChanged("-binary-data", "-checksum", "-xml", "-format", "-lfn", "FieldNormMetaData")
}

func testAppending(e *editing) {
	before := must(os.ReadFile(e.path))
	if e.original.Extents() == nil {
		wantError(e, e.Append(laterGroup), ErrInvalid, "extents")
		e.wantChanged()
		return
	}
	g := noisyGroup(1, e.original.Extents(), Description{Element: dtype.Float32})
	check(e, errors.Join(e.Append(g), e.Append(g)))
	f := e.wantRecords(append(e.all(), -1, -1)...)
	wantPayload(e, f.Record(f.NumRecords()-1), storedView, g.Data)
	wantPayload(e, e.File().Record(f.NumRecords()-1), storedView, g.Data)
	if !bytes.HasPrefix(must(os.ReadFile(e.path)), before) {
		e.Error("the old bytes changed")
	}
	isILDG := slices.ContainsFunc(storedFrames(e.path), func(f storedFrame) bool { return f.frameType == qio.TypeILDGFormat })
	countsRecords := bytes.Contains(before, []byte("<Nvecs>"))
	if (isILDG || countsRecords) != (len(e.warnings) > 0) {
		e.Errorf("the warnings are %q", e.warnings)
	}
}

func TestAStalePlaquetteIsWarnedOf(t *testing.T) {
	for name, want := range map[string][]string{
		"public/tmlqcd-unit-gauge.lime": {"plaquette or link trace is still in xlf-info"},
		"grid/grid-gauge.ildg":          {"still in grid-format", "norm"},
		"grid/grid-fields.scidac":       {"norm"},
		"public/simulateqcd-gauge.ildg": nil,
	} {
		e := edit(t, sample(t, name))
		old := e.original.Record(0)
		g := Group{Description: old.Description, XML: must(old.XML()), View: storedView, Data: must(readAll(old, storedView))}
		check(t, e.Replace(0, g)) // the same data, so the claims still hold
		g.Data[7]++
		check(t, e.Replace(0, g))
		if !slices.EqualFunc(e.warnings, want, strings.Contains) {
			t.Errorf("%s: the warnings are %q", name, e.warnings)
		}
	}
}

// propagator is laid out as tmLQCD does: one format governs all the flavours.
func propagator(t *testing.T, between ...piece) string {
	pieces := []piece{
		textPiece("propagator-type", "DiracFermion_Sink"), textPiece("gauge-scidac-checksum-copy", "of another field"),
		textPiece("etmc-propagator-format", "<etmcFormat><precision>32</precision><lx>2</lx><ly>2</ly><lz>1</lz><lt>2</lt></etmcFormat>"),
	}
	for flavour := range uint64(3) {
		data := noise(flavour, 8*96)
		pieces = append(pieces, piece{qio.TypeBinary, data}, sumPiece(data, 96), textPiece("inverter-info", "%d", flavour))
		if flavour == 0 {
			pieces = append(pieces, between...)
		}
	}
	return limeFile(t, pieces...)
}

func TestAFormatStaysForTheRecordsThatItGoverns(t *testing.T) {
	for chosen, kept := range map[string][]int{"0": {1, 2}, "1": {0, 2}, "0-1": {2}} {
		e := edit(t, propagator(t))
		must(e.RemoveAll(t.Context(), must(ParseSelection(chosen))))
		e.wantRecords(kept...)
		e.wantChanged("-binary-data", "scidac-checksum")
	}
	for n := range 3 {
		e, want := edit(t, propagator(t)), []int{0, 1, 2}
		want[n] = -1
		check(t, e.Replace(n, mixedGroups()[0]))
		wantPayload(t, e.wantRecords(want...).Record(n), storedView, mixedGroups()[0].Data)
		if !strings.Contains(fmt.Sprint(e.warnings), "etmc-propagator-format") {
			t.Errorf("the warnings are %q", e.warnings)
		}
	}
	// A record with its own private XML does without the format, and must not get it.
	data := noise(9, 8*8)
	e := edit(t, propagator(t, headerPiece(small, 0), privatePiece("USQCD_D_Real", "D", 8, 1), piece{qio.TypeBinary, data}, sumPiece(data, 8)))
	check(t, e.Remove(0))
	e.wantRecords(1, 2, 3)
}

func TestChangesThatWouldSpoilAFileAreRefused(t *testing.T) {
	data := noise(1, 8*8)
	private, binary, sum := privatePiece("USQCD_D_Real", "D", 8, 1), piece{qio.TypeBinary, data}, sumPiece(data, 8)
	e := edit(t, limeFile(t, headerPiece(small, 0), private, binary, sum, private, binary, private, binary, sum))
	wantError(t, e.Remove(2), ErrInvalid, "without the checksum")
	e.wantChanged()

	e = edit(t, limeFile(t, headerPiece(small, 0), textPiece(qio.TypeFileXML, "<format>Packed</format>")))
	wantError(t, e.Append(mixedGroups()[2]), ErrInvalid, "packed eigenvectors")

	bare := limeFile(t, binary)
	unfit := lattice.Extents{3, 2, 1, 2} // the bare record has no whole words on these
	wantError(t, writer(t, bare, WriteOptions{Mode: Append, Extents: unfit}).Append(noisyGroup(99, unfit, laterGroup.Description)), ErrInvalid, "record 0", "opaque")
	if len(entriesOf(filepath.Dir(e.path))) != 1 || len(storedFrames(bare)) != 1 {
		t.Error("a refusal left something behind")
	}
}
