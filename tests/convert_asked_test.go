package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConvertGoesByTheEnding(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	for name, want := range map[string]string{
		"a.nersc": "BEGIN_HEADER", "b.NERSC.100": "BEGIN_HEADER", "a.milc": "\x87\x4e\x00\x00", "a.ildg": "ildg-data-lfn",
		"a.dime": "application/scidac", "a.openqcd": "\x04\x00\x00\x00\x04\x00\x00\x00\x02",
	} {
		commandOutput(t, dir, "convert bare "+name)
		mustSay(t, string(read(t, dir, name)[:2500]), want)
	}
	commandOutput(t, dir, "convert good named.h5 --format nersc")
	mustSay(t, string(read(t, dir, "named.h5")[:20]), "BEGIN_HEADER")
}

func TestConvertRefusesWhatWouldHaveNoEffect(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	for line, want := range map[string]string{
		"out.h5": ".h5", "out.ildg.gz": ".gz", "out.nersc --ildg": "ILDG files are LIME", "out.ildg --records 1": "no record is a gauge field",
		"out --records 0 --precision 32": "--float", "out --dims 8,8,8,8": "--tile", "out --records 1 --rows 2": "--rows",
		"out --records 1 --lfn x": "--lfn", "out --records 1 --reunitarize": "--reunitarize", "out --tile 2,2": "4 dimensions",
		"out --volumes partfile --order even-odd": "--order", "out --io-grid 1,1,1,1": "--io-grid", "out --for cps": "chroma",
		"out.nersc --records 0 --for tmlqcd": "ILDG", "out --records 0 --for milc --rows 2": "--rows",
	} {
		commandMustFail(t, dir, 2, "convert f.scidac "+line, want)
	}
	readMustList(t, dir, "f.scidac")
}

func TestConvertCountsTheChosenEigenvectors(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commandOutput(t, dir, "convert "+shared(t, "samples/public/milc-eigenvectors.scidac")+" few --records 0-2")
	r := commandMustFail(t, dir, 0, "convert few few joined --records 0-4")
	readMustEqual(t, "notes", r.stderr, "")
	physicsSpoil(t, dir, "few", bytes.Index(read(t, dir, "few"), []byte("scidac-binary-data"))+200)
	commandMustFail(t, dir, 0, "convert few saved --salvage", "left out")
	for name, count := range map[string]int{"few": 3, "joined": 5, "saved": 2} {
		mustSay(t, string(read(t, dir, name)), fmt.Sprintf("<Nvecs>%d</Nvecs>", count))
	}
}

func TestConvertKeepsTheClaimThatOpenQCDNeeds(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/more-gauge/schroedinger.openqcd")
	commandOutput(t, dir, "convert "+sample+" copy.openqcd")
	commandOutput(t, dir, "convert "+sample+" archive.ildg")
	commandOutput(t, dir, "convert archive.ildg back.openqcd")
	readMustEqual(t, "a copy", read(t, dir, "copy.openqcd"), read(t, sample))
	readMustEqual(t, "by way of ILDG", read(t, dir, "back.openqcd"), read(t, sample))

	// Rounded links have another plaquette, by far more than openQCD allows.
	commandOutput(t, dir, "convert "+shared(t, "samples/gauge/periodic.openqcd")+" single.ildg --float 32")
	commandMustFail(t, dir, 0, "convert single.ildg rounded.openqcd", "--reunitarize")
	gaugeReference(t, dir, `u, c = gaugeref.read("rounded.openqcd"); assert abs(c.plaquette - gaugeref.plaquette(u)) < 1e-14`)
}

func TestConvertWritesHeadersThatQDPAndGLURead(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	commandOutput(t, dir, "convert good a.nersc")
	long := bytes.Replace(read(t, dir, "a.nersc"), []byte("= unknown"), []byte("= "+strings.Repeat("é", 200)), 1)
	must(t, os.WriteFile(dir+"/long", bytes.Replace(long, []byte("NUMBER = 1"), []byte("NUMBER = 0"), 1), 0o644))
	commandMustFail(t, dir, 0, "convert long b.nersc", "ENSEMBLE_ID")
	header, _, _ := strings.Cut(string(read(t, dir, "b.nersc")), "END_HEADER")
	mustSay(t, header, "SEQUENCE_NUMBER = 1\n", "éé\n")
	for line := range strings.Lines(header) {
		if len(line) > 127 {
			t.Errorf("a line of %d bytes", len(line))
		}
	}
	commandMustFail(t, dir, 0, "convert good short.ildg --rows 2", "MILC", "QDP++", "tmLQCD", "Grid", "PyQUDA")
}

func TestConvertMakesSetsThatMILCAndQDPRead(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/reference/multi.scidac")
	commandOutput(t, dir, "convert "+sample+" multi --volumes multifile --grid 1,2,1,2")
	readMustEqual(t, "QIO's own volume", read(t, dir, "multi.vol0003"), read(t, sample+".vol0003"))
	commandMustFail(t, dir, 0, "convert multi lex --volumes multifile --order lex --grid 1,2,1,2", "MILC and QDP++ cannot read")

	dir = readWithFixture(t, t.TempDir())
	commandOutput(t, dir, "convert f.scidac io --volumes partfile --grid 2,3,1,2 --io-grid 1,3,1,1")
	commandOutput(t, dir, "convert f.scidac plain --volumes partfile --grid 1,3,1,1")
	readMustList(t, dir, "f.scidac io.vol0000 io.vol0002 io.vol0004 plain.vol0000 plain.vol0001 plain.vol0002")
	readMustEqual(t, "the last volume", read(t, dir, "io.vol0004"), read(t, dir, "plain.vol0002"))
	commandOutput(t, dir, "diff io f.scidac")
}

func TestConvertClearsWhatAKilledRunLeft(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	const size = 32 * 32 * 32 * 64 * 576 // a hole, so large that the kill comes long before the end
	header := physicsFrame("ildg-binary-data", nil)
	binary.BigEndian.PutUint64(header[8:], size)
	must(t, os.WriteFile(dir+"/in", header, 0o644))
	must(t, os.Truncate(dir+"/in", int64(len(header))+size))
	partials := func() int { found, _ := filepath.Glob(dir + "/.qiofs-partial-*"); return len(found) }

	work := commandStart(t, dir, qiofs, strings.Fields("convert in out --dims 32,32,32,64 --precision 64")...)
	eventually(t, "the output to be begun", func() bool { return partials() > 0 })
	must(t, work.Process.Kill())
	_ = work.Wait()
	commandOutput(t, dir, "convert good other")
	readMustEqual(t, "partial files of another output", fmt.Sprint(partials()), "1")
	commandOutput(t, dir, "convert good out")
	readMustEqual(t, "partial files", fmt.Sprint(partials()), "0")
}

func TestConvertForEachCode(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commandOutput(t, dir, "convert "+shared(t, "samples/public/milc-gauge.scidac")+" short --rows 2")
	for line, want := range map[string]string{
		"qdp --for qdp": "<precision>32<", "milc --for milc": "<precision>32<", "tm --for tmLQCD": "<precision>64<", "quda --for quda": "su3gauge",
		"py.nersc --for pyquda": "IEEE64BIG", "grid --for grid": "4D_SU3_GAUGE_3x3", "grid.ildg --for grid": "ildg-data-lfn", "open --for openqcd": "\x04\x00\x00\x00\x04",
	} {
		name := strings.Fields(line)[0]
		commandMustFail(t, dir, 0, "convert short "+line, "3 rows")
		head := string(read(t, dir, name)[:4000])
		if mustSay(t, head, want); strings.Contains(head, "<rows>") {
			t.Errorf("%s lacks rows", line)
		}
		commandOutput(t, dir, "diff short "+name+" --tolerance 1e-6")
	}
	mustSay(t, string(read(t, dir, "qdp")), "<info>MILC ILDG archival gauge configuration</info>")
	commandOutput(t, dir, "convert "+shared(t, "samples/grid/grid-gauge.ildg")+" from-grid --for milc")
	mustSay(t, string(read(t, dir, "from-grid")), "USQCD_D3_ColorMatrix")
	commandMustFail(t, dir, 1, "convert "+shared(t, "samples/gauge/glu-su2.nersc")+" su2 --for tmlqcd", "3 colours")
}

func TestConvertForGridFollowsGridsOwnFile(t *testing.T) {
	t.Parallel()
	dir, sample := readWithFixture(t, t.TempDir()), shared(t, "samples/grid/grid-fields.scidac")
	order := func(path ...string) (types string) {
		for _, f := range readFramesOf(read(t, path...)) {
			if f.kind != "FieldNormMetaData" && f.kind != "scidac-binx-xml" { // Grid's reader needs neither
				types += f.kind + " "
			}
		}
		return types
	}
	commandOutput(t, dir, "convert "+sample+" qio")
	commandMustFail(t, dir, 0, "convert qio back --for grid", "Grid's order")
	commandOutput(t, dir, "convert f.scidac ours --for grid --records 0,1")
	readMustEqual(t, "Grid's own fields", order(dir, "back"), order(sample))
	readMustEqual(t, "other fields", order(dir, "ours"), order(sample))
	commandOutput(t, dir, "diff back "+sample)
	commandOutput(t, dir, "convert f.scidac two --records 0,1")
	commandOutput(t, dir, "diff ours two")
	commandMustFail(t, dir, 1, "convert f.scidac all --for grid", "global")
}

func TestConvertMakesStarts(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/gauge/made-natural.milc")
	commandOutput(t, dir, "convert "+sample+" tiled.nersc --tile 3,1,2,1")
	commandOutput(t, dir, "convert "+sample+" tiled.openqcd --tile 1,2,1,2")
	commandOutput(t, dir, "convert "+shared(t, "samples/grid/grid-gauge.ildg")+" grid.ildg --tile 2,1,1,1")
	if r := commandMustFail(t, dir, 0, "convert "+sample+" unitary.nersc --float 64 --reunitarize"); strings.Contains(r.stderr, "widened") {
		t.Errorf("a needless note: %s", r.stderr)
	}
	commandOutput(t, dir, "convert "+sample+" slab.ildg --t 2:6")
	commandOutput(t, dir, "convert slab.ildg slab.nersc")
	commandMustFail(t, dir, 1, "convert slab.ildg none --t 2:6", "0:4")
	commandOutput(t, dir, "verify --physics slab.ildg grid.ildg tiled.nersc tiled.openqcd unitary.nersc")
	commandMustFail(t, dir, 1, "convert "+shared(t, "samples/gauge/simulateqcd-smeared.nersc")+" smeared --no-verify --reunitarize", "not near SU(3)")
	gaugeReference(t, dir, `
u = gaugeref.read(sys.argv[1])[0]
assert np.array_equal(gaugeref.read("tiled.nersc")[0], np.tile(u, (1, 2, 1, 3, 1, 1, 1)))
assert np.array_equal(gaugeref.read("tiled.openqcd")[0], np.tile(u, (2, 1, 2, 1, 1, 1, 1)))
assert np.array_equal(gaugeref.read("slab.nersc")[0], u[2:6])
v = gaugeref.read("unitary.nersc")[0]
assert gaugeref.unitarity(u) > 1e-8 and gaugeref.unitarity(v) < 1e-14 and abs(np.linalg.det(v) - 1).max() < 1e-14 and abs(u - v).max() < 1e-5
`, sample)
}

func TestConvertStoresSymplecticLinksAsSuch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gaugeReference(t, dir, `
rng, shape = np.random.default_rng(1), (2, 2, 2, 2, 4, 4, 4)
h, omega = rng.normal(size=shape) + 1j * rng.normal(size=shape), np.kron([[0, 1], [-1, 0]], np.eye(2))
h = h + h.conj().swapaxes(-1, -2)
for name, generator in ("sp", h + omega @ h.swapaxes(-1, -2) @ omega), ("other", h):
    angles, q = np.linalg.eigh(generator)
    gaugeref.write_nersc(name, (q * np.exp(1j * angles)[..., None, :]) @ q.conj().swapaxes(-1, -2))
`)
	commandOutput(t, dir, "convert sp half.ildg --rows 2 --float 32")
	commandOutput(t, dir, "convert half.ildg whole.ildg --rows 4 --float 64 --reunitarize")
	mustSay(t, string(read(t, dir, "whole.ildg")), "sp4gauge")
	commandOutput(t, dir, "diff sp whole.ildg --tolerance 1e-6")
	commandMustFail(t, dir, 1, "convert other out.ildg --rows 2", "not in Sp(4)")
}

func TestPutWritesTheFormatThatTheNamePromises(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, "qiofs cat good npy/0000.npy > u.npy; qiofs convert good half.npy --t 0:2; qiofs put conf.70.nersc - --create < u.npy")
	mustSay(t, string(read(t, dir, "conf.70.nersc")[:600]), "BEGIN_HEADER", "SEQUENCE_NUMBER = 70\n", "PLAQUETTE = 0.88888")
	commandOutput(t, dir, "put a.milc half.npy --append")
	mustSay(t, commandMustFail(t, dir, 0, "put a.milc u.npy --overwrite", "rounded").stdout, "a.milc: plaquette 0.88888")
	mustSay(t, string(read(t, dir, "a.milc.info")), "nt = 4")
	commandMustFail(t, dir, 1, "put a.milc u.npy --create", "exists")
	commandMustFail(t, dir, 1, "put a.milc half.npy --overwrite --plaquette 0.1", "plaquette")
	for _, flags := range []string{"a.milc u.npy --append", "b.milc u.npy u.npy --create", "b.milc u.npy --create --xml bare", "b.h5 u.npy --create"} {
		commandMustFail(t, dir, 2, "put "+flags)
	}
	commandOutput(t, dir, "diff good a.milc")
	readMustList(t, dir, "a.milc a.milc.info bare conf.70.nersc good half.npy u.npy")
}
