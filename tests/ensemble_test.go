package tests

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/cmplx"
	"os"
	"strings"
	"testing"
)

// ensembleLinks is a field that differs for each angle, in one link. Its Polyakov loop is known: see TestEnsembleStats.
func ensembleLinks(angle float64) []complex128 {
	links := physicsLinks()
	links[27] *= cmplx.Rect(1, angle)
	links[31] *= cmplx.Rect(1, -angle)
	return links
}

// ensembleDir holds ens, with ILDG files whose headers have their numbers, and which have no checksums.
func ensembleDir(t *testing.T, numbers ...int) string {
	t.Helper()
	dir := workDir(t)
	must(t, os.Mkdir(dir+"/ens", 0o755))
	for _, n := range numbers {
		physicsILDG(t, fmt.Sprint(dir, "/ens/conf.", n), ensembleLinks(float64(n)/100), binary.BigEndian, "xlf-info", fmt.Sprint("trajectory nr = ", n))
	}
	return dir
}

func TestEnsembleArchivesAreDirectories(t *testing.T) {
	t.Parallel()
	needPrograms(t, "tar", "gzip")
	dir := ensembleDir(t, 90, 100)
	// The document comes long after its file, and the volumes lie apart.
	sh(t, dir, `cd ens; qiofs convert conf.90 b.ildg --lfn lfn://b; qiofs qcdml b.ildg | sed 's/lfn:..b/lfn:other/' > b.xml
		for s in set zipped; do qiofs convert conf.100 $s --volumes multifile --grid 1,1,1,2; done; gzip zipped.*
		qiofs convert conf.100 one --format openqcd; gzip one; : > conf.110; echo notes > README; ln conf.90 hard; cd ..
		tar -cf ens.tar $(printf 'ens/%s ' b.ildg set.vol0001 conf.110 conf.90 one.gz set.vol0000 README conf.100 b.xml hard) ens/zipped*; gzip -k ens.tar`)
	want := commandMustFail(t, dir, 3, "verify ens").stdout
	mustSay(t, want, "ens/set: ok", "ens/zipped: ok", "ens/one.gz: ok", "lfn:other", "damaged: ens/b.ildg, ens/conf.110\n")
	payload := commandOutput(t, dir, "cat ens/conf.100 records/0000/payload")
	for _, archive := range []string{"ens.tar", "ens.tar.gz"} {
		readMustEqual(t, archive, strings.ReplaceAll(commandMustFail(t, dir, 3, "verify "+archive).stdout, archive+"/", ""), want)
		readMustEqual(t, archive, commandOutput(t, dir, "cat "+archive+"/ens/set records/0000/payload"), payload)
		point := mount(t, dir, archive, "mnt")
		readMustList(t, point+"/ens", "b.ildg conf.100 conf.90 hard one.gz set zipped")
		readMustEqual(t, archive, string(read(t, point, "ens/zipped/records/0000/payload")), payload)
		unmount(t, point)
	}
	commandOutput(t, dir, "diff ens.tar/ens/one.gz ens.tar.gz/ens/conf.100")
	readMustEqual(t, "a pipe", sh(t, dir, "gzip < ens/conf.100 | qiofs cat - records/0000/payload"), payload)
	mustSay(t, sh(t, dir, "tar -cz ens/set* ens/conf.90 | qiofs ls -"), "-/ens/set ", "-/ens/conf.90 ")

	sh(t, dir, "mkdir tape; tar -cf tape/cut.tar ens/conf.90 ens/conf.100; truncate -s 50000 tape/cut.tar")
	readMustEqual(t, "a cut archive", commandMustFail(t, dir, 3, "verify tape --quiet", "cut short").stdout, "tape/cut.tar/ens/conf.100\ntape/cut.tar\n")
	commandOutput(t, dir, "verify tape/cut.tar/ens/conf.90")
	commandMustFail(t, dir, 0, "cat tape/cut.tar ens/conf.90/info.json", "cut short")
}

func TestEnsembleArchivesAreReadOnly(t *testing.T) {
	t.Parallel()
	needPrograms(t, "tar", "gzip")
	dir := ensembleDir(t, 1)
	sh(t, dir, "tar -cf e.tar ens; gzip -k ens/conf.1; qiofs cat ens/conf.1 npy/0.npy > u.npy")
	for _, line := range []string{
		"put e.tar/ens/conf.1 u.npy", "put e.tar/new u.npy --job j --node 0", "rm ens/conf.1.gz 0", "convert ens/conf.1 e.tar/new",
		"bake ens/conf.1 0 e.tar/new", "cat ens/conf.1 info.json -o e.tar/new", "mount e.tar mnt --rw", "mount e.tar/ens/conf.1 mnt --rw",
		"verify ens --write-manifest e.tar/sums",
	} {
		commandMustFail(t, dir, 1, line, "read-only")
	}
	for _, line := range []string{"diff ens ens", "qcdml e.tar", "bake e.tar/ens 0 out", "rm ens 0"} {
		if text := commandMustFail(t, dir, 1, line, "directory").stderr; strings.Contains(text, "not a QIO") {
			t.Errorf("%s: %s", line, text)
		}
	}
}

func TestEnsembleOddities(t *testing.T) {
	t.Parallel()
	dir := ensembleDir(t, 100, 110, 130, 140, 180)
	sh(t, dir, `cp ens/conf.110 ens/conf.190; qiofs convert ens/conf.140 ens/stray --format milc --float 32
		qiofs convert ens/conf.180 ens/conf.170.ildg --tile 1,1,1,2 --lfn lfn://e/170`)
	notes := []string{"conf.190: its header disagrees with its name: the header says configuration 110", "missing 120, 150 to 160", "conf.170.ildg: the extents 4,2,2,8 differ from 4,2,2,4"}
	var rows []struct {
		Number        *int
		LFN, Checksum string
	}
	must(t, json.Unmarshal([]byte(commandMustFail(t, dir, 0, "ls ens --json", notes...).stdout), &rows))
	if *rows[0].Number != 100 || *rows[6].Number != 110 || rows[7].Number != nil || rows[4].LFN != "lfn://e/170" || rows[0].Checksum != "" {
		t.Errorf("%+v", rows)
	}
	for _, word := range strings.Fields(rows[4].Checksum) {
		mustSay(t, string(read(t, dir, "ens/conf.170.ildg")), strings.TrimLeft(word, "0")+"</sum")
	}
	notes = append(notes, "ens/conf.110 and ens/conf.190 are duplicates", "ens/conf.140 and ens/stray are duplicates")
	commandMustFail(t, dir, 0, "verify --physics ens", notes...)
	if text := commandMustFail(t, dir, 0, "stats ens --plot p.svg", notes...).stderr; strings.Count(text, "duplicates") != 2 {
		t.Error(text)
	}
	mustSay(t, string(read(t, dir, "p.svg")), "configuration number", ">180<")
	if r := commandMustFail(t, dir, 0, "verify ens --quiet"); r.stdout+r.stderr != "" {
		t.Errorf("%+v", r)
	}
}

func TestEnsembleStats(t *testing.T) {
	t.Parallel()
	dir := ensembleDir(t, 10, 20, 30, 40)
	var rows []struct {
		Number    int
		Plaquette float64
		Re        *float64 `json:"polyakov_re"`
	}
	r := commandMustFail(t, dir, 0, "stats ens --json --skip 1 --plot p.svg --observable polyakov_re", "from 3 configurations, numbers 20 to 40", "Wolff", "too short")
	must(t, json.Unmarshal([]byte(r.stdout), &rows))
	mustSay(t, r.stderr, fmt.Sprintf("mean plaquette %.10f", (rows[1].Plaquette+rows[2].Plaquette+rows[3].Plaquette)/3))
	// One of the 16 loops is diag(exp(ia), exp(-ia), 1), and the others are 1.
	physicsNear(t, "the Polyakov loop", rows[3].Re, (15+(1+2*real(cmplx.Rect(1, 0.4)))/3)/16, 1e-14)
	mustSay(t, string(read(t, dir, "p.svg")), "Polyakov")
	mustSay(t, commandOutput(t, dir, "stats ens --tsv"), "\tnot_finite\tpolyakov_re\tpolyakov_im\tnumber\n", "\t40\n")
	commandMustFail(t, dir, 0, "stats ens --skip 3", "no mean")
	commandMustFail(t, dir, 2, "stats ens --skip -1", "--skip")
}

func TestEnsembleManifest(t *testing.T) {
	t.Parallel()
	needPrograms(t, "sha256sum", "tar", "gzip")
	dir := ensembleDir(t, 1, 2, 3)
	sh(t, dir, `cd ens; mkdir sub; qiofs convert conf.1 sub/set --volumes multifile --grid 1,1,1,2; echo a > $'odd\\\nname'; echo b > ./-; tar -czf old.tgz conf.1`)
	commandMustFail(t, dir, 0, "verify ens --write-manifest ens/sums", "recorded 8 files")
	sh(t, dir, "cd ens; sha256sum --strict -c sums; mv sums ..; tar -czf ../copy.tgz .")
	commandOutput(t, dir, "verify copy.tgz --manifest sums")

	sh(t, dir, "cd ens; cp conf.3 conf.4")
	mustSay(t, commandOutput(t, dir, "verify ens --manifest sums"), "does not list them: ens/conf.4\n")
	sh(t, dir, "cd ens; mv conf.1 conf.2; echo c > ./-")
	before := string(read(t, dir, "sums"))
	mustSay(t, commandMustFail(t, dir, 3, "verify ens --manifest sums --write-manifest sums", "older manifest is kept").stdout,
		"ens/conf.2: it has changed", "ens/conf.1: it is missing", "damaged: ens/-, ens/conf.2, ens/conf.1\n")
	readMustEqual(t, "the manifest", string(read(t, dir, "sums")), before)
	commandMustFail(t, dir, 1, "verify ens --write-manifest ens/conf.3", "no manifest")
	commandMustFail(t, dir, 2, "verify ens/conf.3 --manifest sums", "one directory")
}

func TestEnsembleIsDividedAmongProcesses(t *testing.T) {
	t.Parallel()
	dir := ensembleDir(t, 1, 2, 3)
	const launched = "PMI_SIZE=2 PMI_RANK=%d qiofs %s ens --node auto"
	readMustEqual(t, "process 0", sh(t, dir, fmt.Sprintf(launched, 0, "verify")+" | grep -o ^ens/conf.."), "ens/conf.1\nens/conf.3\n")
	readMustEqual(t, "process 1", sh(t, dir, fmt.Sprintf(launched, 1, "stats --tsv")+" | cut -f1"), "file\nens/conf.2\n")
	commandMustFail(t, dir, 2, "verify ens --node 1", "auto")
}

func TestEnsembleWhatWritersLeave(t *testing.T) {
	t.Parallel()
	dir := ensembleDir(t, 1)
	sh(t, dir, `cd ens; mkdir -p tape.staged conf.1.staged/20260101-120000.000-77; cp conf.1 tape.staged/c; cp conf.1 conf.1.staged/2*/
		cp conf.1 .qiofs-partial-a-b-1-c-0`)
	mustSay(t, commandMustFail(t, dir, 0, "verify ens", ".qiofs-partial-a-b-1-c-0").stdout, "ens/tape.staged/c: ok", "2 files")

	sh(t, dir, `qiofs cat ens/conf.1 records/0000/payload --grid 1,1,1,2 --node 1 |
		qiofs put ens/set - --create --dims 4,2,2,4 --type gauge --precision 64 --grid 1,1,1,2 --volumes multifile --job run7 --node 1`)
	mustSay(t, commandMustFail(t, dir, 1, "verify ens", "job").stdout, "unfinished: ens/set\n", "run7")
	mustSay(t, commandOutput(t, dir, "ls ens/set"), "0 records", "1 of 2 nodes: 0")

	sh(t, dir, "mv ens/conf.1 ens/.conf.1.rewrite")
	commandMustFail(t, dir, 1, "verify ens --quiet", "rename ens/.conf.1.rewrite")
}

func TestEnsembleStrictFailsOnAnUnsupportedFile(t *testing.T) {
	t.Parallel()
	dir := ensembleDir(t, 1)
	sh(t, dir, "mkdir all; qiofs convert ens/conf.1 all/a.nersc; sed 's/4D_SU3_GAUGE.*/4D_G2_GAUGE/' all/a.nersc > all/b.nersc")
	mustSay(t, commandOutput(t, dir, "verify all"), "all/b.nersc: unsupported", "4D_G2_GAUGE", "1 verified, 1 unchecked")
	readMustEqual(t, "the bad files", commandMustFail(t, dir, 1, "verify all --strict --quiet").stdout, "all/b.nersc\n")
	commandMustFail(t, dir, 1, "verify all/b.nersc")
}

func TestEnsembleListingGivesXMLOnRequest(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	physicsILDG(t, dir+"/conf.7", physicsLinks(), binary.BigEndian, "scidac-file-xml", "<file/>", "scidac-record-xml", "<a>é</a>")
	var info struct {
		Number  int
		XML     string
		Records []struct{ XML string }
	}
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "ls conf.7 --json --xml")), &info))
	readMustEqual(t, "the listing", fmt.Sprint(info), "{7 <file/> [{<a>é</a>}]}")
	commandMustFail(t, dir, 2, "ls conf.7 --xml", "--json")
}
