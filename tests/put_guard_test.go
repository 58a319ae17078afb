package tests

import (
	"strings"
	"testing"
)

// putLinks leaves smooth SU(3) links on 4,6,2,8 in several forms, and returns their plaquette as NumPy has it.
func putLinks(t *testing.T, dir string) string {
	t.Helper()
	return strings.TrimSpace(run(t, dir, python(t), "-c", `
import numpy as np
rng, shape = np.random.default_rng(1), (8, 2, 6, 4, 4, 3, 3)
u, r = np.linalg.qr(np.eye(3) + 0.25 * (rng.normal(size=shape) + 1j * rng.normal(size=shape)))
u = u * np.sign(np.diagonal(r, axis1=-2, axis2=-1).real)[..., None, :]
u /= np.linalg.det(u)[..., None, None] ** (1 / 3)
u.tofile("lex"); u.astype(">c16").tofile("big"); np.save("u.npy", u); np.save("single.npy", np.asfortranarray(u.astype(">c8")))
for n in range(2): np.save(f"half{n}.npy", u[4 * n:4 * n + 4])
bad = u.astype("c8"); bad[-1, -1, -1, -1, -1, -1, -1] = complex(0, np.inf); np.save("inf.npy", bad)
np.save("prop.npy", np.zeros((8, 2, 6, 4, 4, 3, 4, 3), "c8"))
link = lambda mu, step=None: u[..., mu, :, :] if step is None else np.roll(u[..., mu, :, :], -1, 3 - step)
print("%.7f" % np.mean([(link(m) @ link(n, m) * (link(n) @ link(m, n)).conj()).real.sum((-1, -2)) / 3 for m in range(4) for n in range(m)]))
`))
}

func TestPutGuardsLinks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	plaquette := putLinks(t, dir)
	right := " --create --dims 4,6,2,8 --plaquette " + plaquette
	mustSay(t, sh(t, dir, "qiofs put plain u.npy --create"), "plain: plaquette "+plaquette[:7])
	sh(t, dir, "cat single.npy | qiofs put single -"+right+"; cat lex | qiofs put set - --volumes partfile"+right+"; qiofs put kept inf.npy --create --no-verify")
	for flags, phrase := range map[string]string{
		"big":                                    "not finite",
		"inf.npy":                                "not finite",
		"lex --layout milc":                      "expected the plaquette " + plaquette[:6],
		"lex --grid 2,1,1,1 --volumes multifile": "expected the plaquette",
		"prop.npy":                               "a propagator's is (4, 4, 3, 3)",
		"lex --type fermion --count 3":           "no gauge field",
	} {
		putFails(t, dir, 1, "qiofs put f "+flags+right, phrase)
	}
	for name, volumes := range map[string]string{"one": "single", "many": "partfile"} {
		job := " --create --job j --node $n --volumes " + volumes + " --plaquette " + plaquette
		mustSay(t, sh(t, dir, "for n in 0 1; do cat half$n.npy | qiofs put "+name+" - --grid 1,1,1,2"+job+"; done; qiofs verify "+name), "plaquette "+plaquette[:7], "1 of 1")
		putFails(t, dir, 1, "for n in 0 1; do qiofs put wrong"+name+" lex --dims 4,6,2,8 --grid 2,1,1,1"+job+"; done", "expected the plaquette")
	}
	sh(t, dir, "test ! -e f -a ! -e f.vol0000 -a ! -e wrongmany.vol0000")
}

func TestPutMakesAFileInEachWay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putLinks(t, dir)
	mustSay(t, sh(t, dir, `
		for n in 1 2; do cat u.npy | qiofs put f - --append; done; cp f before; qiofs verify f
		head -c 100000 u.npy | qiofs put f - --overwrite && exit 1
		cmp f before; qiofs put f - --overwrite < single.npy; qiofs verify f
		qiofs put f.ildg u.npy --create; qiofs ls --raw f.ildg`), "2 of 2", "1 of 1", "ildg-binary-data")
	for _, name := range []string{"f.h5", "f.npz.100"} {
		putFails(t, dir, 2, "qiofs put "+name+" u.npy --create", "does not write")
	}
	putFails(t, dir, 1, "tar cf f.tar f; qiofs put f.tar/f u.npy", "read-only")
}

func TestPutKeepsTheDatatypeOfARecordThatItsArrayReplaces(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "data", 256*192)
	mustSay(t, sh(t, dir, `
		qiofs put f data --create --dims 4,4,4,4 --type fermion
		sed -i 's/USQCD_D3_DiracFermion/OTHER_D3_DiracFermion/' f
		qiofs cat f npy/0.npy --layout quda > a.npy; cp f before
		qiofs put f a.npy --layout quda --replace 0; cmp f before; qiofs ls --json f`), "OTHER_D3_DiracFermion")
}

func TestPutWhereFlockFailsAsOnCraysDVS(t *testing.T) {
	t.Parallel()
	needPrograms(t, "strace")
	dir := t.TempDir()
	putRandom(t, dir, "data", 256*8)
	if try(t, dir, "strace", "-o", "/dev/null", "true").code != 0 {
		t.Skip("skipped for want of the right to trace")
	}
	mustSay(t, sh(t, dir, `
		put() { strace -f -o /dev/null -e inject=flock:error=ENOTSUPP -e inject=linkat:error=EXDEV -e inject=renameat2:error=EINVAL qiofs put f data --type real "$@"; }
		put --create --dims 4,4,4,4; put; put --replace 0; for n in 0 1; do put --grid 2,1,1,1 --job j --node $n; done; qiofs verify f`), "3 of 3")
}

// A file with no checksum is judged by its plaquette, which a new payload would contradict.
func TestPutGivesAChecksumToAPayloadUnderAnOldPlaquette(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putLinks(t, dir)
	run(t, dir, python(t), "-c", `
import numpy as np, struct
frame = lambda name, data: struct.pack(">IHHQ128s", 0x456789AB, 1, 0xC000, len(data), name) + data + bytes(-len(data) % 8)
open("f", "wb").write(frame(b"xlf-info", b"plaquette = 1.000000000000\n") + frame(b"ildg-format", b"<ildgFormat><field>su3gauge</field>"
    b"<precision>64</precision><lx>4</lx><ly>6</ly><lz>2</lz><lt>8</lt></ildgFormat>") + frame(b"ildg-binary-data", np.tile(np.eye(3, dtype=">c16"), (1536, 1)).astype(">c16").tobytes()))
`)
	putFails(t, dir, 0, "qiofs verify f && qiofs put f u.npy --replace 0", "still in xlf-info")
	sh(t, dir, "qiofs cat f records/0/payload | cmp - lex")
}

func TestThePagesOnWritingRun(t *testing.T) {
	t.Parallel()
	dir := recipeDir(t)
	for _, name := range []string{"writing.md", "cluster.md"} {
		page := string(read(t, "../docs", name))
		recipes := recipeBlock.FindAllStringSubmatch(page, -1)
		if blocks := strings.Count(page, "```sh\n"); len(recipes) != blocks || blocks == 0 {
			t.Fatalf("%s has %d blocks, but %d with an output", name, blocks, len(recipes))
		}
		for _, recipe := range recipes {
			runRecipe(t, dir, recipe[1], recipe[2])
		}
	}
}
