package tests

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// gaugeKit begins a script with random links and the ways to write them that the second implementation lacks.
const gaugeKit = `
import struct
from pathlib import Path
rng, dims = np.random.default_rng(1), (4, 6, 2, 8)
def links(n=3, dims=dims):
    shape = (*dims[::-1], 4, n, n)
    u, r = np.linalg.qr(np.eye(n) + 0.25 * (rng.normal(size=shape) + 1j * rng.normal(size=shape)))
    u = u * np.sign(np.diagonal(r, axis1=-2, axis2=-1).real)[..., None, :]
    return u / np.linalg.det(u)[..., None, None] ** (1 / n)
def put(name, data): Path(name).write_bytes(data)
def want(name, u): put(name + ".want", gaugeref.encode(u, "<f8"))
def milc(name, data, sums=None):
    put(name, struct.pack("<5i64si2I", 20103, *dims, b"", 0, *(sums or gaugeref.milc_checksum(data, "<"))) + data)
def nersc(name, u, *args, **keys):
    gaugeref.write_nersc(name, u, *args)
    head, end, data = Path(name).read_bytes().partition(b"END_HEADER\n")
    lines = [s for s in head.decode().splitlines() if s.split(" = ")[0] not in keys] + [f"{k} = {v}" for k, v in keys.items()]
    put(name, "\n".join(lines + [""]).encode() + end + data)
def hirep(name, u, claim, numbers=None):
    numbers = u.view(float) if numbers is None else numbers
    data = numbers.transpose(0, 3, 2, 1, *range(4, numbers.ndim))[:, :, :, :, [3, 0, 1, 2]].astype(">f8").tobytes()
    put(name, struct.pack(">5id", u.shape[-1], dims[3], *dims[:3], claim) + data)
def spoil(name, copy):
    data = bytearray(Path(name).read_bytes())
    data[81920:86016] = bytes(4096)
    put(copy, data)
u = links()
`

// gaugeStatus returns the status that verify gives a file.
func gaugeStatus(t *testing.T, dir string, code int, args string) string {
	t.Helper()
	var findings []struct{ Records []struct{ Status string } }
	must(t, json.Unmarshal([]byte(commandMustFail(t, dir, code, "verify --json "+args).stdout), &findings))
	return findings[0].Records[0].Status
}

func TestMoreGaugeSamplesHaveTheirPlaquettes(t *testing.T) {
	t.Parallel()
	dir := shared(t, "samples/more-gauge")
	rows := strings.Split(strings.TrimSpace(string(read(t, dir, "SOURCES.tsv"))), "\n")[1:]
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		want, err := strconv.ParseFloat(columns[4], 64)
		must(t, err)
		line := columns[0]
		if strings.HasSuffix(line, ".npy") { // its links have nothing to do with their neighbours, in either reading
			commandMustFail(t, dir, 1, "stats "+line, "--dims 2,6,4,4 or 4,2,6,4")
			line += " --dims 4,2,6,4"
			commandOutput(t, dir, "diff ../fermions/gauge.ildg "+columns[0]+" --type pyquda")
			commandOutput(t, dir, "diff "+columns[0]+" ../fermions/gauge.ildg")
		}
		var stats []physicsRow
		must(t, json.Unmarshal([]byte(commandMustFail(t, dir, 0, "stats --json "+line).stdout), &stats))
		physicsNear(t, line, stats[0].Plaquette, want, 1e-10)
		status := "ok"
		if strings.HasPrefix(line, "old-") || strings.HasPrefix(line, "schroedinger") || strings.HasPrefix(line, "pyquda") {
			status = "unchecked"
		}
		readMustEqual(t, line, gaugeStatus(t, dir, 0, line), status)
	}
	var loop []struct {
		Re float64 `json:"polyakov_re"`
		Im float64 `json:"polyakov_im"`
	}
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "stats --json ../gauge/milc-4448.milc")), &loop))
	if math.Hypot(loop[0].Re-0.000766564908, loop[0].Im-0.000558785548) > 1e-12 {
		t.Errorf("the Polyakov loop is %v", loop)
	}
}

func TestGaugeFilesThatAreNotAsLabelled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gaugeReference(t, dir, gaugeKit+`
plaquette, su2, su4 = gaugeref.plaquette(u), links(2), links(4)
for name in "zero-sum zero-trace order width newline blank-line ddalphaamg pyquda hirep array fortran directions big little".split(): want(name, u)
nersc("zero-sum", u, CHECKSUM=0)
nersc("zero-trace", u, LINK_TRACE=0)
nersc("trace-only", u, CHECKSUM=0, PLAQUETTE=0)
nersc("order", u, "IEEE64LITTLE", FLOATING_POINT="IEEE64BIG")
nersc("width", u, "IEEE64BIG", FLOATING_POINT="IEEE32BIG")
nersc("newline", u)
put("blank-line", Path("newline").read_bytes().replace(b"END_HEADER\n", b"END_HEADER\n\n") + b"\r\n")
put("newline", Path("newline").read_bytes() + b"\n")
nersc("su4", su4, DATATYPE="4D_SU3_GAUGE_3x3"); want("su4", su4)
milc("milc-su4", gaugeref.encode(su4, "<f4")); want("milc-su4", su4.astype("c8").astype("c16"))
put("ddalphaamg", struct.pack("<4id", *dims[::-1], 3 * plaquette) + gaugeref.encode(u[..., ::-1, :, :], "<f8") + b"\n")
gaugeref.write_openqcd("pyquda", u)
put("pyquda", struct.pack("<4i", *dims[::-1]) + Path("pyquda").read_bytes()[16:])
hirep("hirep", u, plaquette)
a, b = su2[..., 0, 0], su2[..., 0, 1]
hirep("quaternions", su2, gaugeref.plaquette(su2), np.stack([a.real, b.imag, -b.real, a.imag], -1))
su2[..., 1, 0], su2[..., 1, 1] = -b.conj(), a.conj(); want("quaternions", su2)
for name, array in dict(array=u.astype(">c16"), fortran=np.asfortranarray(u), directions=np.moveaxis(u, 4, 0).copy()).items():
    with open(name, "wb") as f: np.save(f, array)
put("big", gaugeref.encode(u, ">f8")); put("little", gaugeref.encode(u, "<f8")); put("not-unitary", gaugeref.encode(u / 2, "<f8"))

milc("five", gaugeref.encode(np.concatenate([u, u[..., :1, :, :]], axis=4), "<f4"))
data = gaugeref.encode(u[0, 0], "<f4")
put("two-d", struct.pack("<3i64si2I", 20103, 4, 6, b"Thu Jan  1 00:00:00 1970", 0, *gaugeref.milc_checksum(data, "<")) + data)
put("block", struct.pack("<12id", 16, 4, 6, 2, 8, 4, 6, 2, 8, 0, 0, 0, 1.7) + gaugeref.encode(u, "<f8"))
nersc("small", u, DATATYPE="4D_SU3_GAUGE_SMALL")
nersc("wrong-extent", u, DIMENSION_2=9)
milc("milc-extent", gaugeref.encode(u, "<f4")); put("milc-extent", struct.pack("<2i", 20103, 1) + Path("milc-extent").read_bytes()[8:])
milc("cut", gaugeref.encode(u, "<f4")); put("cut", Path("cut").read_bytes()[:96 + 384 * 128])
put("half-su2", gaugeref.encode(np.tile(np.eye(2), (32, 1, 1)), ">f8"))
spoil("zero-sum", "spoilt-nersc"); spoil("trace-only", "spoilt-trace"); spoil("hirep", "spoilt-hirep"); spoil("ddalphaamg", "spoilt-ddalphaamg")
`)
	for name := range strings.FieldsSeq("zero-sum zero-trace order width newline blank-line su4 milc-su4 ddalphaamg pyquda hirep quaternions array fortran directions big little") {
		flags := ""
		switch name {
		case "big", "little":
			flags = " --type gauge --dims 4,6,2,8 --precision 64"
		case "directions":
			flags = " --dims 4,6,2,8"
		}
		got := commandMustFail(t, dir, 0, "cat "+name+" records/0000/payload --byte-order little --float 64"+flags).stdout
		readMustEqual(t, name, got, read(t, dir, name+".want"))
	}
	commandMustFail(t, dir, 0, "verify --strict --physics zero-sum zero-trace order width newline blank-line su4 milc-su4 ddalphaamg pyquda hirep quaternions")
	mustSay(t, commandMustFail(t, dir, 0, "verify --strict --json trace-only").stdout, "by its link trace")
	commandMustFail(t, dir, 1, "stats not-unitary --type gauge --dims 4,6,2,8 --precision 64", "not unitary")
	commandMustFail(t, dir, 1, "stats big --type gauge --dims 4,6,2,7 --precision 64", "221184 bytes")
	commandMustFail(t, dir, 1, "stats half-su2 --type gauge --dims 2,2,2,2 --precision 64", "cut short")
	commandMustFail(t, dir, 1, "stats big", "--type gauge")
	for name, phrase := range map[string]string{"five": "90 numbers", "two-d": "of 4,6,", "small": "_SMALL", "block": "one block", "milc-extent": "288 numbers"} {
		commandMustFail(t, dir, 1, "ls "+name, phrase, "supported")
	}
	for _, name := range []string{"cut", "wrong-extent", "spoilt-nersc", "spoilt-trace", "spoilt-hirep", "spoilt-ddalphaamg"} {
		if r := commandMustFail(t, dir, 3, "cat "+name+" records/0000/payload"); r.stdout != "" {
			t.Errorf("%s: damaged links were served", name)
		}
	}

	for want, format := range map[string]string{"hirep": "hirep", "directions": "npy-pyquda", "little": "npy"} {
		commandMustFail(t, dir, 0, "convert array out."+want+" --format "+format)
		got, want := read(t, dir, "out."+want), read(t, dir, want)
		readMustEqual(t, format, got[len(got)-384*576:], want[len(want)-384*576:])
	}
	readMustEqual(t, "HiRep's header", read(t, dir, "out.hirep")[:26], read(t, dir, "hirep")[:26])
	readMustEqual(t, "PyQUDA's header", read(t, dir, "out.directions")[:128], read(t, dir, "directions")[:128])
}

func TestGaugeBoundariesAndZeros(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gaugeReference(t, dir, gaugeKit+`
def planes(u, twisted=()):
    def ahead(a, mu):
        a = gaugeref.forward(a, mu).copy()
        if mu in twisted:
            last = (slice(None),) * (3 - mu) + (-1,)
            a[last] = a[last].conj()
        return a
    U = [u[..., mu, :, :] for mu in range(4)]
    return {(mu, nu): ((U[mu] @ ahead(U[nu], mu)) * (U[nu] @ ahead(U[mu], nu)).conj()).real.sum((1, 2, 3, 4, 5)) / 3 for nu in range(4) for mu in range(nu)}
nersc("gparity", u, PLAQUETTE=sum(planes(u, (0, 2)).values()).sum() / (6 * 384), BOUNDARY_1="GPARITY", BOUNDARY_3="GPARITY")
v = u.copy(); v[-1, ..., 3, :, :] = 0
hirep("open", v, sum(p.sum() - (nu < 3) * (p[0] + p[-1]) / 2 for (mu, nu), p in planes(v).items()) / (6 * 48 * 7))
v = u.copy(); v[2, 1, 3, 0, 1] = 0; nersc("one-zero", v)
v = u.copy(); v[-1] = 0; nersc("last-slice", v)
nersc("all-zeros", 0 * u)
nersc("u3", u * np.exp(0.1j))
put("sf", Path(sys.argv[1]).read_bytes()); spoil("sf", "spoilt-sf")
# A field that varies smoothly but for a gauge transformation, so that the plaquette tells its axes.
g = links(dims=(4, 4, 4, 4))[..., 0, :, :]; g = g @ g @ g @ g
v = np.stack([g @ gaugeref.forward(g, mu).conj().swapaxes(-1, -2) for mu in range(4)], 4)
np.save("sites.npy", v); np.save("directions.npy", np.moveaxis(v, 4, 0).copy())
`, shared(t, "samples/more-gauge/schroedinger.openqcd"))
	commandOutput(t, dir, "verify --physics --strict gparity open")
	commandMustFail(t, dir, 0, "convert gparity gparity.ildg")
	commandMustFail(t, dir, 0, "convert open open.hirep")
	commandOutput(t, dir, "verify --physics --strict gparity.ildg open.hirep")
	readMustEqual(t, "HiRep's claim at an open boundary", read(t, dir, "open.hirep")[:26], read(t, dir, "open")[:26])
	for name, phrase := range map[string]string{"one-zero": "1 link is zero", "last-slice": "144 links are zero", "all-zeros": "links are zero"} {
		mustSay(t, commandMustFail(t, dir, 3, "verify --physics "+name).stdout, phrase)
	}
	mustSay(t, commandOutput(t, dir, "verify --physics u3"), "determinant")
	commandMustFail(t, dir, 3, "cat spoilt-sf records/0000/payload", "plaquette")
	commandMustFail(t, dir, 0, "convert sf sf.ildg")
	mustSay(t, commandMustFail(t, dir, 0, "verify --physics sf.ildg").stdout, "Schrödinger")
	commandOutput(t, dir, "diff sites.npy directions.npy")
	physicsNear(t, "a pure gauge", physicsStats(t, dir, "directions.npy")[0].Plaquette, 1, 1e-12)
}

func TestOpenQCDSpinors(t *testing.T) {
	t.Parallel()
	dir, whole, even := t.TempDir(), shared(t, "samples/fermions/openqcd-spinor.sfld"), shared(t, "samples/fermions/openqcd-spinor-even.sfld")
	physicsNear(t, "the norm", physicsStats(t, dir, whole)[0].Norm2, 4522.576298264125, 1e-10)
	commandOutput(t, dir, "verify --strict "+whole+" "+even)
	must(t, os.WriteFile(dir+"/whole", []byte(gaugePayload(t, dir, whole)), 0o644))
	must(t, os.WriteFile(dir+"/even", []byte(gaugePayload(t, dir, even)), 0o644))
	gaugeReference(t, dir, `
want = np.fromfile(sys.argv[1], "<c16", offset=28).reshape(4, 4, 6, 4, 12).transpose(0, 3, 2, 1, 4)
assert want.flat[0] == 0.42146187116888811 - 0.33662554136194578j
assert np.array_equal(np.fromfile("whole", "<c16"), want.ravel())
assert np.array_equal(np.fromfile("even", "<c16"), want[np.indices((4, 4, 6, 4)).sum(0) % 2 == 0].ravel())
`, whole)
	commandMustFail(t, dir, 0, "convert "+even+" even.lime")
	readMustEqual(t, "a copy of the even sites", gaugePayload(t, dir, "even.lime"), read(t, dir, "even"))
	data := read(t, whole)
	must(t, os.WriteFile(dir+"/cut", data[:5000], 0o644))
	commandMustFail(t, dir, 3, "cat cut records/0000/payload", "expected 73756")
	data[5009] ^= 1
	must(t, os.WriteFile(dir+"/spoilt", data, 0o644))
	commandMustFail(t, dir, 3, "cat spoilt records/0000/payload", "norm")
}
