package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// convertEnsembleDir returns a directory with ens/conf.10 to conf.40 in four formats, a log among them, and a template.
func convertEnsembleDir(t *testing.T) string {
	t.Helper()
	dir := physicsDir(t)
	sh(t, dir, `mkdir ens; echo log > ens/run.log; cp bare ens/conf.10
qiofs convert good ens/conf.20 --format nersc; qiofs convert good ens/conf.30.milc; qiofs convert good ens/conf.40 --format openqcd
qiofs qcdml good --update 999 | sed 's/UNKNOWN/known/' > template`)
	return dir
}

const convertForUpload = " up --name b.{n:03}.ildg --lfn lfn://e/b.{n} --qcdml template --json"

// convertStatuses runs a conversion, and returns the status of each file.
func convertStatuses(t *testing.T, dir string, code int, line string, phrases ...string) (statuses string) {
	t.Helper()
	var results []struct {
		Input, Status string
		Error         *string
	}
	must(t, json.Unmarshal([]byte(commandMustFail(t, dir, code, "convert "+line, phrases...).stdout), &results))
	for _, r := range results {
		if statuses += r.Status + " "; r.Input == "" || (r.Error != nil) != (r.Status == "failed") {
			t.Errorf("%s: %+v", line, r)
		}
	}
	return strings.TrimSpace(statuses)
}

func TestConvertAnEnsembleForUpload(t *testing.T) {
	t.Parallel()
	dir := convertEnsembleDir(t)
	sh(t, dir, "tar czf ens.tgz ens; cp ens/conf.20 sound")
	physicsSpoil(t, dir, "ens/conf.20", 20000)
	readMustEqual(t, "past a bad file", convertStatuses(t, dir, 3, "ens"+convertForUpload, "1 file failed: ens/conf.20"), "converted failed converted converted")
	readMustEqual(t, "from an archive", convertStatuses(t, dir, 0, "ens.tgz"+convertForUpload), "skipped converted skipped skipped")
	for _, n := range []int{10, 20, 30, 40} {
		name := fmt.Sprintf("up/b.%03d.ildg", n)
		mustSay(t, string(read(t, dir, name+".xml")), fmt.Sprintf("<update>%d</update>", n), fmt.Sprintf("<dataLFN>lfn://e/b.%d<", n), "0.8888888889")
		commandOutput(t, dir, "diff good "+name)
	}
	commandOutput(t, dir, "verify --strict up")

	// A lost document is made again. An output that is not right is neither skipped nor touched.
	sh(t, dir, "cp sound ens/conf.20; rm up/b.010.ildg.xml up/b.040.ildg; cp up/b.020.ildg up/b.040.ildg; truncate -s -9000 up/b.030.ildg")
	cut := read(t, dir, "up/b.030.ildg")
	readMustEqual(t, "wrong outputs", convertStatuses(t, dir, 1, "ens"+convertForUpload, "up/b.040.ildg: file already exists"), "skipped skipped failed failed")
	readMustEqual(t, "a cut output", read(t, dir, "up/b.030.ildg"), cut)
	mustSay(t, string(read(t, dir, "up/b.010.ildg.xml")), "<update>10<")
}

func TestConvertSkipsOnlyEqualNumbers(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, "mkdir ens; cp good ens/a.ildg")
	for n, flags := range []string{"--format nersc --rows 2 --float 32", "--format milc", "--for openqcd", "--format npy", "--volumes partfile --grid 2,1,1,1", "--format dime"} {
		line := fmt.Sprintf("ens ens/out%d --json --name x %s", n, flags)
		readMustEqual(t, flags, convertStatuses(t, dir, 0, line), "converted")
		readMustEqual(t, flags, convertStatuses(t, dir, 0, line), "skipped")
		must(t, os.Rename(fmt.Sprintf("%s/ens/out%d", dir, n), fmt.Sprintf("%s/out%d", dir, n)))
	}
	readMustEqual(t, "other rows", convertStatuses(t, dir, 1, "ens out0 --json --name x --format nersc --float 32", "rows"), "failed")
	sh(t, dir, "cp bare ens/a.ildg")
	physicsSpoil(t, dir, "ens/a.ildg", 20000)
	readMustEqual(t, "other numbers", convertStatuses(t, dir, 1, "ens out3 --json --name x --format npy", "numbers"), "failed")
}

func TestConvertRefusesAnEnsembleBeforeWriting(t *testing.T) {
	t.Parallel()
	dir := convertEnsembleDir(t)
	commandMustFail(t, dir, 1, "convert ens up --lfn lfn://one", "ens/conf.10", "ens/conf.20", "LFN")
	commandMustFail(t, dir, 2, "convert ens up --name {number}", "{number}")
	commandMustFail(t, dir, 2, "convert ens up --name ../{n}", "within")
	commandMustFail(t, dir, 2, "convert ens up --name {n}.h5", ".h5")
	commandMustFail(t, dir, 2, "convert ens ./ens/", "of their own")
	commandMustFail(t, dir, 1, "convert ens up --qcdml bare", "the template")
	sh(t, dir, "cp ens/conf.20 ens/conf.50") // its header still says 20
	commandMustFail(t, dir, 1, "convert ens up --name b.{n}", "ens/conf.20", "ens/conf.50", "up/b.20")
	readMustList(t, dir, "bare ens good template")
}

func TestConvertDividesAnEnsembleAmongProcesses(t *testing.T) {
	t.Parallel()
	dir := convertEnsembleDir(t)
	const node = "OMPI_COMM_WORLD_SIZE=2 qiofs convert ens up --ildg --node auto"
	mustSay(t, sh(t, dir, "OMPI_COMM_WORLD_RANK=0 "+node), "2 converted, 0 skipped")
	mustSay(t, sh(t, dir, "OMPI_COMM_WORLD_RANK=1 "+node), "2 converted, 0 skipped")
	readMustList(t, dir+"/up", "conf.10 conf.20 conf.30.ildg conf.40")
}

func TestQCDmlNeverKeepsTheTemplatesUpdate(t *testing.T) {
	t.Parallel()
	dir := convertEnsembleDir(t)
	mustSay(t, commandOutput(t, dir, "qcdml ens/conf.10 --template template"), "<update>10<", "<dataLFN>lfn://UNKNOWN<")
	mustSay(t, commandMustFail(t, dir, 0, "qcdml good --template template", "--update").stdout, "<update>UNKNOWN<")
	readMustEqual(t, "one file", convertStatuses(t, dir, 0, "ens/conf.20 one --qcdml template --lfn lfn://{n} --json"), "converted")
	document := string(read(t, dir, "one.xml"))
	mustSay(t, document, "<update>20<", "lfn://20")
	for from, to := range map[string]string{"<crcCheckSum>": "<crcCheckSum>1", "0.8888888889": "0.88", ">double<": ">single<", "lfn://20": "lfn://30", "</record>": ""} {
		must(t, os.WriteFile(dir+"/one.xml", []byte(strings.Replace(document, from, to, 1)), 0o644))
		mustSay(t, commandMustFail(t, dir, 3, "verify one").stdout, "one.xml")
	}
}

func TestConvertTakesAPipeAMemberAtATime(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	// The limit on a file's size, of 1 or 2 MiB, is above each member's and below the archive's.
	sh(t, dir, `mkdir ens; for n in 1 2 3; do cp good ens/conf.$n; head -c 900000 /dev/zero > ens/log$n; done
tar cf ens.tar ens; ulimit -f 2048; qiofs convert - up --name 'b.{n}.nersc' < ens.tar; qiofs diff good up/b.3.nersc
if qiofs convert - one --name b.nersc < ens.tar 2> said; then exit 1; fi`)
	mustSay(t, string(read(t, dir, "said")), "would both become one/b.nersc", "2 files failed")
}

func TestADefaultNumberGivesWayInEveryCommand(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `qiofs convert good a.nersc; mv a.nersc lat.70; qiofs convert lat.70 b.ildg --lfn 'lfn://{n}'; mv b.ildg b.70; qiofs qcdml b.70 > doc`)
	mustSay(t, string(read(t, dir, "doc")), "<update>70<", "lfn://70<")
}
