package tests

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sampleShape = []int{4, 6, 2, 4, 4, 4, 3, 3}

func TestEachBasisSolvesItsOwnWilsonOperator(t *testing.T) {
	t.Parallel()
	links := framesOfKind(limeFrames(t, shared(t, "samples/fermions/gauge.ildg")), "ildg-binary-data")[0]
	w := wilson{extents: [4]int{4, 2, 6, 4}, links: complexes(t, links, 36*sampleSites, binary.BigEndian), κ: 0.12}
	codes := []string{"milc", "tmlqcd", "chroma"}
	for n, basis := range []string{"degrand-rossi", "milc", "chiral", "ukqcd", "dirac-pauli"} {
		code, height := codes[n%3], 2*w.κ
		command := []string{"cat", propagatorSample(t, code), "propagator.npy", "--basis", basis}
		switch code {
		case "chroma":
			command = append(command, "--stored-basis", "degrand-rossi")
		case "milc":
			height = 1
		}
		whole := arrayOf(t, []byte(run(t, "/", qiofs, command...)), sampleShape...)
		w.γ = gammasOf(basis)
		for _, k := range []int{1, 5, 6, 11} {
			mustBeNear(t, code+" in "+basis, w.apply(columnOf(whole, k/3, k%3)), w.point(0, k/3, k%3, height), 2e-6)
		}
		// One record turns only its own spin, so it solves for a turned source, which is zero beyond the origin.
		record := arrayOf(t, []byte(run(t, "/", qiofs, "cat", propagatorSample(t, "tmlqcd"), "npy/4.npy", "--basis", basis)), 4, 6, 2, 4, 4, 3)
		mustBeNear(t, "a record in "+basis, w.apply(record)[12:], make([]complex128, len(record)-12), 2e-7)
	}
}

type basisInfo struct {
	Records []struct {
		Basis  string
		Reason string `json:"basis_reason"`
	}
}

func basisOf(t testing.TB, dir string, args ...string) (basis, reason string) {
	t.Helper()
	var info basisInfo
	must(t, json.Unmarshal([]byte(run(t, dir, qiofs, append([]string{"ls", "--json"}, args...)...)), &info))
	last := info.Records[len(info.Records)-1]
	return last.Basis, last.Reason
}

func TestTheStoredBasisIsShownOrGivenAndNeverGuessed(t *testing.T) {
	t.Parallel()
	samples, dir := shared(t, "samples/fermions"), t.TempDir()
	for file, want := range map[string][2]string{
		"milc-wilson-prop.scidac": {"milc", "MILC"}, "tmlqcd-source.lime": {"chiral", "tmLQCD"}, "grid-fermion.scidac": {"degrand-rossi", "Grid"},
		"qdpxx-wilson-prop.scidac": {"", "does not show"}, "gauge.ildg": {"", ""}, "tmlqcd-doublet.lime --stored-basis ukqcd": {"ukqcd", "given"},
	} {
		if basis, reason := basisOf(t, samples, strings.Fields(file)...); basis != want[0] || !strings.Contains(reason, want[1]) {
			t.Errorf("%s: %q, since %s", file, basis, reason)
		}
	}
	unknown := propagatorSample(t, "chroma")
	for _, command := range [][]string{{"cat", unknown, "records/0/payload"}, {"cat", unknown, "propagator.npy"}, {"bake", unknown, "0", "out"}, {"ls", unknown}} {
		r := try(t, dir, qiofs, append(command, "--basis", "milc")...)
		if r.code == 0 || r.stdout != "" || !strings.Contains(r.stderr, "--stored-basis") {
			t.Errorf("%s: exit %d, %s", command[0], r.code, r.stderr)
		}
	}
	run(t, dir, qiofs, "convert", unknown, "copy", "--stored-basis", "degrand-rossi", "--basis", "milc")
	if basis, _ := basisOf(t, dir, "copy"); basis != "milc" {
		t.Errorf("the copy has the basis %q", basis)
	}
	// Its basis is now MILC's, but its normalisation is not, and nothing shows that.
	mustSay(t, try(t, dir, qiofs, "convert", "copy", "back", "--for", "chroma", "--kappa", "0.12").stderr, "--from")
	run(t, dir, qiofs, "convert", "copy", "back", "--for", "chroma", "--from", "chroma")
	run(t, dir, qiofs, "diff", "back", unknown)
	mustSay(t, try(t, dir, qiofs, "convert", propagatorSample(t, "tmlqcd"), "out", "--basis", "milc").stderr, "one by one", "--for")
	for flags, noted := range map[string]bool{"--layout milc": true, "--layout tmlqcd": false, "--layout milc --basis milc": false} {
		r := try(t, samples, qiofs, strings.Fields("cat tmlqcd-source.lime records/0/payload "+flags)...)
		if r.code != 0 || strings.Contains(r.stderr, "--basis milc") != noted {
			t.Errorf("%s: exit %d, %q", flags, r.code, r.stderr)
		}
	}
}

func TestPutTurnsItsInputToTheStoredBasis(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), propagatorSample(t, "tmlqcd")
	put := qiofs + " cat " + sample + " propagator.npy --layout qdp --basis milc > p.npy; " + qiofs + " put --create --dims 4,2,6,4 --layout qdp --basis milc "
	mustSay(t, try(t, dir, "bash", "-c", put+"refused p.npy").stderr, "--stored-basis")
	sh(t, dir, put+"p.lime p.npy --stored-basis degrand-rossi")
	mustBeNear(t, "the stored numbers", solutionsIn(t, limeFrames(t, dir, "p.lime"), "chroma"), solutionsIn(t, limeFrames(t, propagatorSample(t, "chroma")), "chroma"), 1e-9)
	mustSay(t, run(t, dir, qiofs, "diff", sample, "p.lime"), "equal")
	// A record that is replaced keeps its basis.
	sh(t, dir, qiofs+" cat p.lime npy/0.npy --basis chiral > q.npy; "+qiofs+" put p.lime q.npy --replace 0 --basis chiral")
	mustSay(t, run(t, dir, qiofs, "diff", sample, "p.lime"), "equal")
}

func TestACopyBetweenMountsCarriesTheBasis(t *testing.T) {
	t.Parallel()
	dir, sample := workDir(t), propagatorSample(t, "tmlqcd")
	in := mount(t, dir, sample, "in", "--basis", "dirac-pauli", "--layout", "milc")
	for name, flags := range map[string][]string{"dirac-pauli": nil, "milc": {"--stored-basis", "milc"}} {
		out := mount(t, dir, name+".lime", "out", append(flags, "--create", "--dims", "4,2,6,4")...)
		sh(t, dir, "cp -r in/records/* out/records/")
		unmount(t, out)
		if basis, _ := basisOf(t, dir, name+".lime"); basis != name {
			t.Errorf("the copy has the basis %q, not %s", basis, name)
		}
		// The columns were turned one by one, and still make the same propagator.
		run(t, dir, qiofs, "diff", sample, name+".lime", "--tolerance", "1e-7")
	}
	if got, want := read(t, in, "propagator.npy"), run(t, dir, qiofs, "cat", sample, "propagator.npy", "--basis", "dirac-pauli", "--layout", "milc"); string(got) != want {
		t.Error("the mount and cat differ")
	}
}

func TestColumnsGoByTheirLabelsAndStatusSaysWhyThereIsNoPropagator(t *testing.T) {
	t.Parallel()
	dir, frames := t.TempDir(), limeFrames(t, propagatorSample(t, "milc"))
	head, pairs := frames[:2], slices.Collect(slices.Chunk(frames[2:], 8))
	slices.Reverse(pairs)
	write := func(name string, pairs ...[]limeFrame) string {
		writeLimeFrames(t, filepath.Join(dir, name), slices.Concat(head, slices.Concat(pairs...)))
		return name
	}
	mustSay(t, run(t, dir, qiofs, "diff", propagatorSample(t, "milc"), write("reversed", pairs...)), "propagators: equal")
	for why, file := range map[string]string{
		"spin 3 and colour 2 is missing": write("short", pairs[1:]...), "spin 0 and colour 0 is repeated": write("twice", append(pairs[1:12:12], pairs[11])...),
		"two flavours": shared(t, "samples/fermions/tmlqcd-doublet.lime"),
	} {
		mustSay(t, run(t, dir, qiofs, "cat", file, "status"), "propagator.npy", why)
		mustSay(t, try(t, dir, qiofs, "cat", file, "propagator.npy").stderr, why)
	}
}

func TestDiffFindsOnePropagatorInTheThreeCodesFiles(t *testing.T) {
	t.Parallel()
	dir, milc := t.TempDir(), propagatorSample(t, "milc")
	mustSay(t, try(t, dir, qiofs, "diff", propagatorSample(t, "tmlqcd"), milc, "--tolerance", "1e-7").stderr, "2 kappa = 0.24")
	run(t, dir, qiofs, "diff", propagatorSample(t, "tmlqcd"), milc, "--tolerance", "1e-7")
	run(t, dir, qiofs, "diff", milc, propagatorSample(t, "chroma"), "--tolerance", "1e-7", "--stored-basis", "degrand-rossi")
	// An array shows no writer, and this one has MILC's normalisation still.
	run(t, dir, qiofs, "cat", milc, "propagator.npy", "-o", "p.npy")
	run(t, dir, qiofs, "diff", milc, "p.npy")
	run(t, dir, qiofs, "convert", milc, "wrong", "--for", "chroma", "--from", "chroma")
	if r := try(t, dir, qiofs, "diff", milc, "wrong", "--tolerance", "0.1"); r.code != 1 {
		t.Errorf("a copy for Chroma that was not rescaled: exit %d, %s", r.code, r.stdout)
	}
}

func TestStatsGivesOnePionCorrelatorWhateverTheForm(t *testing.T) {
	t.Parallel()
	printed := []float64{1.0167686676, 7.8296458188e-02, 3.0432090495e-02, 7.7527391703e-02} // by QDP++
	for code, want := range map[string][]float64{"chroma": printed, "tmlqcd": printed, "milc": {17.65223, 1.359313, 0.5283348, 1.345962}} {
		var rows []struct {
			Curve []float64 `json:"norm2_per_t"`
		}
		must(t, json.Unmarshal([]byte(run(t, "/", qiofs, "stats", "--per-t", "--json", propagatorSample(t, code))), &rows))
		if len(rows) != 1 || !slices.EqualFunc(rows[0].Curve, want, func(a, b float64) bool { return math.Abs(a/b-1) < 1e-6 }) {
			t.Errorf("%s: %v", code, rows)
		}
	}
}

func TestAMountTurnsWhatIsWrittenBackToTheStoredBasis(t *testing.T) {
	t.Parallel()
	dir, sample := workDir(t), propagatorSample(t, "milc")
	sh(t, dir, "cat "+sample+" > p.lime")
	m := mount(t, dir, "p.lime", "m", "--rw", "--basis", "chiral")
	sh(t, dir, "cp m/records/0001/payload m/npy/0003.npy .; cp payload m/records/0001/payload; cp 0003.npy m/npy/0003.npy; cmp payload m/records/0001/payload")
	mustSay(t, try(t, dir, "bash", "-c", "cp 0003.npy m/npy/new.npy; cat m/status; rm -f m/npy/new.npy").stdout, "--stored-basis")
	unmount(t, m)
	if !slices.EqualFunc(framesOfKind(limeFrames(t, dir, "p.lime"), "-binary-data"), framesOfKind(limeFrames(t, sample), "-binary-data"), bytes.Equal) {
		t.Error("the stored numbers changed")
	}
}

func TestTurnedAndWidenedFermionsStateTheirPrecision(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/fermions/tmlqcd-doublet.lime")
	run(t, dir, qiofs, "convert", sample, "wide", "--basis", "ukqcd", "--float", "64")
	readMustEqual(t, "the first flavour", gaugePayload(t, dir, "wide"), gaugePayload(t, dir, sample, "--basis", "ukqcd", "--float", "64"))
}
