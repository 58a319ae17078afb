package tests

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestGaugeConvertAnyToAny(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/gauge/made-natural.milc")
	want, wantWhole := gaugePayload(t, dir, sample, "--float", "64"), gaugePayload(t, dir, sample, "--layout", "milc", "--float", "64")
	outputs := [][2]string{
		{"nersc", "--format nersc"}, {"nersc64", "--format NERSC --float 64 --rows 2"}, {"milc", "--format milc"}, {"openqcd", "--format openqcd"},
		{"ildg", "--ildg --float 64"}, {"ildg2", "--rows 2"}, {"dime", "--format dime --rows 3"},
	}
	// Each output is read by the next, and written again from the one before.
	var flat, lime []string
	from := sample
	for _, round := range []string{"a.", "b."} {
		for i := range outputs {
			name, flags := round+outputs[i][0], outputs[i][1]
			commandOutput(t, dir, "convert "+from+" "+name+" "+flags)
			if d := gaugeDistance(gaugePayload(t, dir, name, "--layout", "milc", "--float", "64"), wantWhole); !(d < 1e-6) {
				t.Errorf("%s is off by %g", name, d)
			}
			switch from = name; {
			case strings.Contains(flags, "--format dime"):
			case strings.Contains(flags, "--format"):
				flat = append(flat, name)
			default:
				lime = append(lime, name)
			}
		}
		outputs = [][2]string{outputs[3], outputs[0], outputs[5], outputs[2], outputs[1], outputs[4]}
	}
	readMustEqual(t, "a conversion that loses nothing", gaugePayload(t, dir, "a.nersc", "--float", "64"), want)
	readMustEqual(t, "two rows in 64 bits, narrowed", gaugePayload(t, dir, "a.nersc64", "--float", "32"), gaugePayload(t, dir, "a.milc"))
	commandOutput(t, dir, "verify --strict --physics "+strings.Join(append(lime, flat...), " "))
	gaugeReference(t, dir, `
for path in sys.argv[1].split():
    u, c = gaugeref.read(path)
    assert c.checksum == c.computed and (c.checksum or c.format == "openqcd"), path
    assert abs(c.plaquette - gaugeref.plaquette(u)) < (1e-14 if c.format == "openqcd" else 1e-8), path
    assert c.format == "openqcd" or abs(c.link_trace - gaugeref.link_trace(u)) < 1e-8, path
for path in sys.argv[2].split():
    qioref.strict(path)
`, strings.Join(flat, " "), strings.Join(lime, " "))
	mustSay(t, string(read(t, dir, "a.ildg2")[:2048]), "<rows>2</rows>", "lfn://a.ildg")
	if r := commandMustFail(t, dir, 0, "convert a.ildg2 short --format nersc --rows 2"); strings.Contains(r.stderr, "no effect") {
		t.Errorf("--rows kept the links short, but: %s", r.stderr)
	}
}

func TestGaugeConvertEqualsTheCodesOwnFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sample := func(name string) string { return shared(t, "samples/"+name) }
	commandOutput(t, dir, "convert "+sample("gauge/made-sitelist.milc")+" milc --format milc")
	readMustEqual(t, "MILC's sums and links", read(t, dir, "milc")[84:], read(t, sample("gauge/made-natural.milc"))[84:])
	mustSay(t, string(read(t, dir, "milc.info")), `checksums = "530d0d97 dab0b47f"`, "gauge.ssplaq = 1.72666", "gauge.beta11 = 5.800000")

	commandOutput(t, dir, "convert "+sample("public/milc-gauge.ildg")+" nersc --format nersc --rows 2")
	mustSay(t, string(read(t, dir, "nersc")[:600]), "CHECKSUM = ffc4bb26\n", "PLAQUETTE = 0.5948501", "DATATYPE = 4D_SU3_GAUGE\n")

	commandOutput(t, dir, "convert "+sample("gauge/periodic.openqcd")+" ildg --ildg")
	commandOutput(t, dir, "convert ildg openqcd --format openqcd")
	got, want := read(t, dir, "openqcd"), read(t, sample("gauge/periodic.openqcd"))
	readMustEqual(t, "openQCD's extents", got[:16], want[:16])
	readMustEqual(t, "openQCD's links", got[24:], want[24:])
	if d := gaugeDistance(string(got[16:24]), string(want[16:24])); !(d < 1e-14) {
		t.Errorf("the plaquette is off by %g, which openQCD refuses", d)
	}

	commandOutput(t, dir, "convert "+sample("gauge/cps-little.nersc")+" by-way-of.lime")
	commandOutput(t, dir, "convert by-way-of.lime labelled --format nersc")
	mustSay(t, string(read(t, dir, "labelled")[:800]), "SEQUENCE_NUMBER = 400\n", "ENSEMBLE_ID = 4x4x4x8x4_rjt\n", "IEEE64BIG")
}

func TestGaugeConvertTestsClaims(t *testing.T) {
	t.Parallel()
	dir, swapped := t.TempDir(), shared(t, "samples/gauge/made-pyquda-swapped.openqcd")
	commandMustFail(t, dir, 0, "convert "+swapped+" mended --format openqcd", "PyQUDA", "4,6,2,8")
	commandMustFail(t, dir, 0, "diff mended "+swapped+" --dims 4,6,2,8")
	readMustEqual(t, "mended", gaugePayload(t, dir, "mended"), gaugePayload(t, dir, shared(t, "samples/gauge/made-natural.milc"), "--float", "64"))
	commandMustFail(t, dir, 0, "convert "+shared(t, "samples/gauge/simulateqcd-smeared.nersc")+" smeared --format milc", "plaquette", "smeared ones")

	// Blocks that changed places pass the checksum of a file of two rows too, but that is no innocent cause.
	data := read(t, shared(t, "samples/gauge/milc-4444.nersc"))
	must(t, os.WriteFile(dir+"/swapped", slices.Concat(data[:8192], data[12288:16384], data[8192:12288], data[16384:]), 0o644))
	commandMustFail(t, dir, 3, "convert swapped out.ildg", "plaquette")
}

func TestGaugeConvertBareRecord(t *testing.T) {
	t.Parallel()
	dir, line := t.TempDir(), "convert "+shared(t, "samples/public/julia-bare-su2.ildg")+" out --type gauge "
	commandMustFail(t, dir, 1, line, "--dims")
	commandMustFail(t, dir, 1, line+"--dims 4,4,4,4 --precision 32", "64 numbers")
	r := commandMustFail(t, dir, 0, line+"--dims 4,4,4,4 --precision 64", "no checksum")
	if strings.Contains(r.stderr, "unitary") {
		t.Errorf("a needless warning: %s", r.stderr)
	}
	mustSay(t, string(read(t, dir, "out")), "<field>su2gauge</field>", "ildg-data-lfn")
	gaugeReference(t, dir, `qioref.strict("out")`)
	commandOutput(t, dir, "convert out nersc --format nersc --rows 1")
	gaugeReference(t, dir, `assert gaugeref.check("nersc")`)
}

func TestGaugeConvertLinksUnderAnyLabel(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	frames := readFramesOf(read(t, dir, "bare"))
	for _, label := range []string{"su3gauge_fat", "su2gauge"} {
		readWriteFrames(t, dir+"/"+label, readFrame{"ildg-format", strings.Replace(frames[0].data, "su3gauge", label, 1)}, frames[1])
		commandOutput(t, dir, "convert "+label+" same."+label)
		mustSay(t, string(read(t, dir, "same."+label)), "<field>"+label+"</field>")
		commandOutput(t, dir, "convert "+label+" nersc."+label+" --format nersc")
		commandMustFail(t, dir, 0, "convert "+label+" short."+label+" --rows 2", "to su3gauge")
		commandOutput(t, dir, "diff nersc."+label+" short."+label)
	}
}

func TestGaugeConvertNamesWhatIsLost(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	commandMustFail(t, dir, 0, "convert good short --rows 2")
	commandMustFail(t, dir, 0, "convert short dime --format dime", "rows are missing")
	commandMustFail(t, dir, 0, "convert good nersc --format nersc", "the LFN of good")
}

func TestGaugeClaimsGoWithTheirLinks(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	for _, format := range []string{"nersc", "milc", "openqcd"} {
		commandOutput(t, dir, "convert good "+format+" --format "+format)
		commandOutput(t, dir, "convert "+format+" "+format+".ildg --ildg --float 32 --rows 2")
		physicsNear(t, format, physicsStats(t, dir, format+".ildg")[0].ClaimedPlaquette, 8.0/9, 1e-12)
	}
	wrong := bytes.Replace(read(t, dir, "nersc"), []byte("PLAQUETTE = 0.8"), []byte("PLAQUETTE = 0.7"), 1)
	must(t, os.WriteFile(dir+"/wrong", wrong, 0o644))
	for _, out := range []string{"wrong.lime", "wrong.ildg", "wrong.nersc", "wrong.milc", "wrong.openqcd"} {
		commandMustFail(t, dir, 3, "convert wrong "+out, "claims", "--no-verify")
	}
	commandMustFail(t, dir, 0, "convert wrong wrong.lime --no-verify", "unverified")
	mustSay(t, commandMustFail(t, dir, 3, "verify --physics wrong.lime").stdout, "0.788888")
}

func TestGaugeConvertRefusals(t *testing.T) {
	t.Parallel()
	// The fixture's first record is a gauge field whose links are far from unitary.
	dir := readWithFixture(t, t.TempDir())
	huge := binary.BigEndian.AppendUint64(nil, math.Float64bits(1e300))
	readWriteFrames(t, dir+"/odd", readFrame{"ildg-binary-data", string(bytes.Repeat(huge, 3*72))})
	const odd = "odd out --dims 3,1,1,1 --precision 64 --type gauge "
	for line, want := range map[string]string{
		"f.scidac out --format nersc":                       "--records",
		"f.scidac out --format nersc --records 0 --rows 2":  "not in SU(3)",
		"f.scidac out --ildg --records 0 --rows 2":          "not in SU(3)",
		"f.scidac out --rows 1":                             "2 of its rows",
		"f.scidac out --rows 4":                             "only 3",
		"f.scidac out --format dime --rows 2":               "DIME",
		"f.scidac out --format milc --records 0 --rows 2":   "leave out --rows",
		"f.scidac f.scidac out --format milc --records 0,3": "2 records",
		odd + "--format openqcd":                            "even extents",
		odd + "--format nersc":                              "not finite",
		odd + "--float 32":                                  "32",
	} {
		commandMustFail(t, dir, 1, "convert "+line, want)
	}
	for _, flags := range []string{
		"--format milc --float 64", "--format openqcd --float 32", "--format nersc --ildg", "--format nersc --volumes partfile --grid 1,1,1,2",
		"--container dime", "--format hdf5", "--format ildg", "--float 16", "--rows 0", "--type fermion", "--records 1-",
	} {
		commandMustFail(t, dir, 2, "convert f.scidac out "+flags)
	}
	readMustList(t, dir, "f.scidac odd")
}

func TestGaugeConvertSaysWhatItDid(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	commandMustFail(t, dir, 0, "convert f.scidac single --float 32", "rounded")
	readMustEqual(t, "rounded", gaugePayload(t, dir, "single"), gaugePayload(t, dir, "f.scidac", "--float", "32"))
	commandMustFail(t, dir, 0, "convert single a --float 32 --rows 3 --precision 32", "--float had no effect", "--rows had no effect", "--precision")
	commandMustFail(t, dir, 0, "convert f.scidac c --ildg", "Grid and tmLQCD")
	must(t, os.WriteFile(dir+"/e.info", []byte("mine"), 0o644))
	commandMustFail(t, dir, 0, "convert f.scidac e --format milc --records 0", "rounded", "e.info exists", "not kept")
	readMustEqual(t, "another's file", read(t, dir, "e.info"), "mine")
	commandMustFail(t, dir, 0, "convert e f.ildg --format milc", "not what its ending says")
	must(t, os.Remove(dir+"/f.ildg")) // as if it had been killed after its .info
	if said := commandMustFail(t, dir, 0, "convert e f.ildg --format milc").stderr; strings.Contains(said, "exists") {
		t.Errorf("a rerun takes its own .info for another's: %s", said)
	}
}
