package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The samples are one propagator on 4,2,6,4, as each of three codes wrote it.
var propagatorSamples = map[string]string{"chroma": "qdpxx-wilson-prop.scidac", "milc": "milc-wilson-prop.scidac", "tmlqcd": "tmlqcd-wilson-prop.lime"}

const sampleSites = 4 * 2 * 6 * 4

func propagatorSample(t testing.TB, code string) string {
	return shared(t, "samples/fermions/"+propagatorSamples[code])
}

// solutionsIn returns the numbers of a file's solutions as they are stored, one after another.
func solutionsIn(t testing.TB, frames []limeFrame, code string) (numbers []complex128) {
	t.Helper()
	for n, data := range framesOfKind(frames, "-binary-data") {
		if code == "chroma" {
			numbers = append(numbers, complexes(t, data, 144*sampleSites, binary.BigEndian)...)
		} else if code == "tmlqcd" || n%2 == 1 {
			numbers = append(numbers, complexes(t, data, 12*sampleSites, binary.BigEndian)...)
		}
	}
	return numbers
}

func kindsOf(frames []limeFrame) (kinds []string) {
	for _, f := range frames {
		kinds = append(kinds, f.kind)
	}
	return kinds
}

func TestEachCodesPropagatorBecomesTheOthersOwnFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// Only the facts that a file lacks are given.
	flags := map[string]string{
		"chroma milc": "--stored-basis degrand-rossi --kappa 0.12 --source 0,0,0,0", "chroma tmlqcd": "--stored-basis degrand-rossi --time-boundary periodic",
		"milc chroma": "", "milc tmlqcd": "--time-boundary periodic",
		"tmlqcd chroma": "--time-boundary periodic", "tmlqcd milc": "--time-boundary periodic --source 0,0,0,0",
	}
	for pair, given := range flags {
		from, to, _ := strings.Cut(pair, " ")
		command := []string{"convert", propagatorSample(t, from), from + "-" + to, "--for", to}
		words := strings.Fields(given)
		for n := 0; n < len(words); n += 2 {
			r := try(t, dir, qiofs, slices.Concat(command, words[:n], words[n+2:])...)
			if _, err := os.Stat(filepath.Join(dir, command[2])); r.code == 0 || err == nil || !strings.Contains(r.stderr, words[n]) {
				t.Errorf("%s without %s: exit %d, %s", pair, words[n], r.code, r.stderr)
			}
		}
		run(t, dir, qiofs, append(command, words...)...)
		got, want := limeFrames(t, dir, command[2]), limeFrames(t, propagatorSample(t, to))
		mustBeNear(t, pair, solutionsIn(t, got, to), solutionsIn(t, want, to), 4e-7)
		if to == "milc" { // its sources are not points, by a fault of MILC's
			run(t, dir, qiofs, "diff", command[2], propagatorSample(t, to), "--tolerance", "4e-7")
		}
		if !slices.Equal(kindsOf(got), kindsOf(want)) {
			t.Errorf("%s: the physical records are %q", pair, kindsOf(got))
		}
		if to == "milc" && !slices.EqualFunc(framesOfKind(got, "scidac-record-xml"), framesOfKind(want, "scidac-record-xml"), bytes.Equal) {
			t.Errorf("%s: the labels are %q", pair, framesOfKind(got, "scidac-record-xml"))
		}
	}
}

// splitIntoColumns writes tmLQCD's sample as tmLQCD's twelve files, and lists them as a shell would.
func splitIntoColumns(t testing.TB, dir, pattern string) (names []string) {
	frames := limeFrames(t, propagatorSample(t, "tmlqcd"))
	for k := range 12 {
		names = append(names, fmt.Sprintf(pattern, k))
		head := frames[:1+k%2] // only some tell of the solve
		writeLimeFrames(t, filepath.Join(dir, names[k]), slices.Concat(head, frames[2+3*k:][:3]))
	}
	slices.Sort(names)
	return names
}

func TestTwelveFilesAreOnePropagator(t *testing.T) {
	t.Parallel()
	dir, want := t.TempDir(), solutionsIn(t, limeFrames(t, propagatorSample(t, "chroma")), "chroma")
	var names []string
	convert := func(out string, inputs ...string) result {
		return try(t, dir, qiofs, slices.Concat([]string{"convert"}, inputs, []string{out, "--for", "qdp", "--time-boundary", "periodic"})...)
	}
	for n, pattern := range []string{"column%d", "p.inverted.%d", "p.0100.00.%02d.inverted"} {
		names = splitIntoColumns(t, dir, pattern)
		if r := convert(fmt.Sprint(n), names...); r.code != 0 {
			t.Fatal(r.stderr)
		}
		mustBeNear(t, pattern, solutionsIn(t, limeFrames(t, dir, fmt.Sprint(n)), "chroma"), want, 1e-9)
	}
	slices.Reverse(names)
	mustSay(t, try(t, dir, qiofs, slices.Concat([]string{"convert"}, names, []string{"joined"})...).stderr, "wrong propagator")
	slices.Reverse(names)
	must(t, os.Link(filepath.Join(dir, names[0]), filepath.Join(dir, "p.0200.00.00.inverted")))
	for why, inputs := range map[string][]string{
		"11 of 12": names[1:], "differ in more than": append(names[1:12:12], "p.0200.00.00.inverted"),
		"two flavours": {shared(t, "samples/fermions/tmlqcd-doublet.lime")},
	} {
		mustSay(t, convert("bad", inputs...).stderr, why)
	}
	if r := convert("bad", append(names[1:12:12], names[1])...); r.code == 0 {
		t.Error("a file that was named twice became two columns")
	}
}

func TestTheTimeBoundaryAndTheScaleSuitEachCodesOperator(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w := wilson{extents: [4]int{2, 2, 2, 4}, links: randomComplexes(1, 32*36), κ: 0.04, γ: gammasOf("degrand-rossi")}
	const site, source = 1 + 4 + 2*8, "1,0,1,2"
	w.timePhase = w.signOnTheBoundary
	writeComplexes(t, dir, "solved", w.solve(site, 2*w.κ))
	run(t, dir, qiofs, "put", "chroma", "solved", "--create", "--dims", "2,2,2,4", "--type", "propagator", "--stored-basis", "degrand-rossi")
	facts := []string{"--time-boundary", "antiperiodic", "--kappa", "0.04"}
	mustSay(t, try(t, dir, qiofs, append([]string{"convert", "chroma", "tmlqcd", "--for", "tmlqcd"}, facts...)...).stderr, "--source")
	mustSay(t, try(t, dir, qiofs, append([]string{"convert", "chroma", "tmlqcd", "--for", "tmlqcd", "--source", source}, facts...)...).stderr, "twisted mass")
	run(t, dir, qiofs, "convert", "tmlqcd", "milc", "--for", "milc", "--source", source, "--time-boundary", "antiperiodic")

	tmlqcd, milc := framesOfKind(limeFrames(t, dir, "tmlqcd"), "-binary-data"), framesOfKind(limeFrames(t, dir, "milc"), "-binary-data")
	for k := range 12 {
		w.γ, w.timePhase = gammasOf("chiral"), w.phaseOnEveryLink
		mustBeNear(t, "tmLQCD", w.apply(complexes(t, tmlqcd[k], 12*32, binary.BigEndian)), w.point(site, k/3, k%3, 2*w.κ), 1e-11)
		w.γ, w.timePhase = gammasOf("milc"), w.signOnTheBoundary
		η := w.point(site, k%4, k/4, 1)
		mustBeNear(t, "MILC", w.apply(complexes(t, milc[2*k+1], 12*32, binary.BigEndian)), η, 1e-10)
		mustBeNear(t, "MILC's source", complexes(t, milc[2*k], 12*8, binary.BigEndian), η[2*12*8:][:12*8], 0)
	}
	// Each file that qiofs writes shows its own conventions, so the way back needs no flag.
	from := "milc"
	for _, code := range []string{"quda", "grid", "milc", "pyquda"} {
		run(t, dir, qiofs, "convert", from, "for-"+code, "--for", code)
		from = "for-" + code
	}
	run(t, dir, qiofs, "diff", "chroma", from, "--tolerance", "1e-15")
}

func TestAPropagatorKeepsItsStoredSourcesAndTakesChromasXML(t *testing.T) {
	t.Parallel()
	dir, frames := t.TempDir(), limeFrames(t, propagatorSample(t, "milc"))
	// As Chroma's, with a smeared source. The sample's sources hold the first time slice of their solutions.
	const chromas = "<Propagator><ForwardProp><FermionAction><Kappa>0.5</Kappa></FermionAction></ForwardProp></Propagator>"
	frames[1].data = []byte("<usqcdPropFile><version>1.0</version><info>" + chromas + "</info></usqcdPropFile>\x00")
	writeLimeFrames(t, filepath.Join(dir, "pairs"), frames)
	run(t, dir, qiofs, "convert", "pairs", "milc", "--for", "milc")
	fields := framesOfKind(limeFrames(t, dir, "milc"), "-binary-data")
	for k := range 12 {
		mustBeNear(t, "a source", complexes(t, fields[2*k], 12*48, binary.BigEndian), complexes(t, fields[2*k+1][:96*48], 12*48, binary.BigEndian), 0)
	}
	run(t, dir, qiofs, "convert", "pairs", "one", "--for", "chroma")
	mustSay(t, run(t, dir, qiofs, "cat", "one", "records/0/record.xml"), chromas)

	must(t, os.WriteFile(filepath.Join(dir, "my.xml"), []byte("\ufeff<?xml version=\"1.0\"?>\r\n<Propagator>mine</Propagator>"), 0o644))
	run(t, dir, qiofs, "convert", propagatorSample(t, "milc"), "mine", "--for", "chroma", "--xml", "my.xml")
	if got := run(t, dir, qiofs, "cat", "mine", "records/0/record.xml"); got != "<?xml version=\"1.0\"?>\r\n<Propagator>mine</Propagator>" {
		t.Errorf("the record's XML is %q", got)
	}
}

func TestSomeTimeSlicesKeepTmLQCDsRecords(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, qiofs, "convert", propagatorSample(t, "milc"), "slices", "--for", "tmlqcd", "--time-boundary", "periodic", "--t", "1:3")
	run(t, dir, qiofs, "convert", propagatorSample(t, "tmlqcd"), "own", "--t", "1:3")
	run(t, dir, qiofs, "diff", "slices", "own", "--tolerance", "1e-7")
	run(t, dir, qiofs, "convert", shared(t, "samples/fermions/tmlqcd-doublet.lime"), "doublet", "--t", "1:3")
	mustSay(t, run(t, dir, qiofs, "cat", "doublet", "status"), "two flavours")
	mustSay(t, string(framesOfKind(limeFrames(t, dir, "doublet"), "etmc-propagator-format")[0]), "<lx>2</lx>", "<lz>6</lz>", "<lt>2</lt>")
}

func TestOpenQCDGetsItsOwnSpinorsBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"openqcd-spinor", "openqcd-spinor-even"} {
		sample := shared(t, "samples/fermions/"+name+".sfld")
		run(t, dir, qiofs, "convert", sample, name+".lime", "--basis", "milc")
		run(t, dir, qiofs, "convert", name+".lime", name, "--for", "openqcd")
		if !bytes.Equal(read(t, dir, name), read(t, sample)) {
			t.Errorf("%s changed", name)
		}
		mustSay(t, try(t, dir, qiofs, "convert", name+".lime", "other.sfld").stderr, "--basis chiral")
	}
	mustSay(t, try(t, dir, qiofs, "convert", shared(t, "samples/grid/grid-odd-sites.scidac"), "odd", "--for", "openqcd").stderr, "--parity")
}

// Grid aborts on a private record that lacks one of its numbers, and takes a record of many vectors for one of the wrong size.
func TestGridGetsAllThatItsReaderDemands(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, qiofs, "convert", shared(t, "samples/public/milc-eigenvectors.scidac"), "packed", "--pack", "--records", "0-2")
	for out, c := range map[string]struct {
		in      string
		records int
	}{"vectors": {"packed", 3}, "links.scidac": {shared(t, "samples/fermions/gauge.ildg"), 1}} {
		r := try(t, dir, qiofs, "convert", c.in, out, "--for", "grid")
		frames := limeFrames(t, dir, out)
		record := []string{"grid-format", "scidac-record-xml", "scidac-private-record-xml", "ildg-binary-data", "scidac-checksum"}
		if !slices.Equal(kindsOf(frames[2:]), slices.Repeat(record, c.records)) || strings.Contains(r.stderr, "cannot read") {
			t.Errorf("%s: %q, %s", out, kindsOf(frames), r.stderr)
		}
		mustSay(t, string(frames[4].data), "<colors>3</colors><spins>1</spins>")
	}
}

func TestADamagedColumnStopsEverything(t *testing.T) {
	t.Parallel()
	dir, frames := t.TempDir(), limeFrames(t, propagatorSample(t, "milc"))
	framesOfKind(frames, "-binary-data")[23][100] ^= 1
	writeLimeFrames(t, filepath.Join(dir, "bad"), frames)
	for _, command := range []string{
		"cat bad propagator.npy", "convert bad out --for chroma", "convert bad out --for milc --salvage",
		"convert bad out --for tmlqcd --time-boundary periodic", "diff bad " + propagatorSample(t, "tmlqcd"),
	} {
		r := try(t, dir, qiofs, strings.Fields(command)...)
		if left, _ := os.ReadDir(dir); r.code != 3 || r.stdout != "" || len(left) != 1 {
			t.Errorf("%s: exit %d, %d bytes of output, files %v: %s", command, r.code, len(r.stdout), left, r.stderr)
		}
	}
}

func TestAStaggeredPropagatorChangesOnlyItsForm(t *testing.T) {
	t.Parallel()
	dir, numbers := t.TempDir(), randomComplexes(2, 16*9)
	writeComplexes(t, dir, "data", numbers)
	must(t, os.WriteFile(filepath.Join(dir, "p.xml"), []byte("<Propagator/>"), 0o644))
	run(t, dir, qiofs, "put", "one", "data", "--create", "--dims", "2,2,2,2", "--type", "matrix", "--xml", "p.xml")
	run(t, dir, qiofs, "convert", "one", "milc", "--for", "milc", "--source", "0,1,0,1")
	frames := limeFrames(t, dir, "milc")
	mustSay(t, string(frames[1].data), "<usqcdKSPropFile>", "USQCD_ColorVector_Source_Sink_Pairs")
	for b := range 3 {
		ψ := complexes(t, framesOfKind(frames, "-binary-data")[2*b+1], 16*3, binary.BigEndian)
		for i := range ψ {
			mustBeNear(t, "a column", ψ[i:i+1], numbers[3*i+b:][:1], 0)
		}
	}
	run(t, dir, qiofs, "convert", "milc", "back", "--for", "pyquda")
	for _, file := range []string{"milc", "back"} {
		mustBeNear(t, file, arrayOf(t, []byte(run(t, dir, qiofs, "cat", file, "propagator.npy")), 2, 2, 2, 2, 3, 3), numbers, 0)
	}
}
