package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// jobHosts returns a directory with "disk" and two mounts of it, "0" and "1".
// Like two hosts, they share bytes but no locks, and each caches sizes and names
// for longer than a test runs, even those that it found absent.
func jobHosts(t *testing.T) string {
	t.Helper()
	needPrograms(t, "bindfs")
	dir := workDir(t)
	sh(t, dir, "mkdir disk 0 1")
	for _, host := range []string{"0", "1"} {
		run(t, dir, "bindfs", "--no-allow-other", "-o", "attr_timeout=600,entry_timeout=600,negative_timeout=600", "disk", host)
		t.Cleanup(func() { run(t, dir, "fusermount3", "-uz", host) })
	}
	return dir
}

// jobField leaves a gauge field in the file "data", and each node's part in "part00" and on.
func jobField(t *testing.T, dir string, nodes int) {
	t.Helper()
	putRandom(t, dir, "data", 8*4*4*8*576)
	sh(t, dir, fmt.Sprintf("split -d -n %d data part", nodes))
}

// jobScript defines `node N ARGUMENTS`, which runs that node on the host N mod 2.
func jobScript(flags, script string) string {
	return fmt.Sprintf(`flags='--create --dims 8,4,4,8 %s'
		node() { n=$1; shift; cat $(printf part%%02d $n) | qiofs put $((n %% 2))/f - $flags --job run --node $n "$@"; }
		%s`, flags, script)
}

func TestJobOf64ProcessesOnTwoHosts(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{
		"single":   "--layout quda --grid 4,2,2,4",
		"partfile": "--layout quda --grid 4,2,2,4 --volumes partfile",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := jobHosts(t)
			jobField(t, dir, 64)
			sh(t, dir, jobScript(flags, `
				for n in $(seq 0 63); do node $n & pids+=($!); done
				failed=0; for pid in ${pids[@]}; do wait $pid || failed=1; done
				test $failed = 0
				qiofs put serial data $flags`))
			putMustEqual(t, dir, "serial", "disk/f")
			mustSay(t, run(t, dir, qiofs, "verify", "disk/f"), "1 of 1 record verified")
			if left := sh(t, dir, "ls -A disk"); strings.Contains("\n"+left, "\n.") {
				t.Errorf("the job left:\n%s", left)
			}
		})
	}
}

func TestJobOneProcessAfterAnother(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{
		"ildg":      "--layout tmlqcd --grid 2,1,1,2 --ildg --lfn lfn://x",
		"chunks":    "--order even-odd --grid 1,2,2,1 --container dime --chunk 4099",
		"native":    "--layout milc --grid 2,1,2,1 --container dime --file-order native",
		"multifile": "--layout qdp --grid 1,1,2,2 --volumes multifile",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := jobHosts(t)
			jobField(t, dir, 4)
			sh(t, dir, jobScript(flags, "node 3; node 0; node 0; node 1"))
			mustSay(t, run(t, dir, qiofs, "ls", "disk/f"), "0 records", `job "run" awaits 1 of 4 nodes: 2`)
			putFails(t, dir, 1, "qiofs put 1/f --job run --finish", "awaits 1 of 4 nodes: 2")
			sh(t, dir, jobScript(flags, "node 2; node 1; qiofs put 0/f --job run --finish; qiofs put serial data $flags"))
			putMustEqual(t, dir, "serial", "disk/f")
			if left := sh(t, dir, "ls -A disk | grep -v '^f' || true"); left != "" {
				t.Errorf("the job left:\n%s", left)
			}
		})
	}
}

func TestJobAppendsToASetOfAnotherGrid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	jobField(t, dir, 4)
	sh(t, dir, `
		for name in f serial; do qiofs put $name data --create --dims 8,4,4,8 --volumes multifile --order even-odd --grid 2,1,1,1; done
		for n in 0 1 2 3; do qiofs put f data --layout quda --grid 1,2,1,2 --job whole --node $n; done
		qiofs put serial data --layout quda --grid 1,2,1,2`)
	putMustEqual(t, dir, "serial", "f")
}

func TestJobTakesEachNodesArray(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, python(t), "-c", `
import numpy as np
field = np.arange(384.0 * 3).reshape(8, 2, 6, 4, 3)
np.save("whole.npy", field)
np.save("0.npy", field[..., :2, :])
np.save("1.npy", np.asfortranarray(field[..., 2:, :].astype(">f8")))
`)
	sh(t, dir, `
		for n in 0 1; do SLURM_PROCID=$n qiofs put f $n.npy --create --dims 4,6,2,8 --grid 2,1,1,1 --job j --node auto; done
		qiofs put serial whole.npy --create --dims 4,6,2,8`)
	putMustEqual(t, dir, "serial", "f")
}

func TestJobShutsOutOtherWriters(t *testing.T) {
	t.Parallel()
	dir := jobHosts(t)
	jobField(t, dir, 2)
	const flags = "--grid 2,1,1,1"
	sh(t, dir, jobScript(flags, "qiofs put 1/f data $flags; cp disk/f before; node 0; cmp disk/f before"))
	for _, writer := range []string{"put 1/f data", "put 0/f data --replace 0", "rm 1/f 0", "mount 1/f mnt --rw", "put 1/f part01 --grid 2,1,1,1 --job other --node 1"} {
		putFails(t, dir, 1, "qiofs "+writer, `the job "run"`)
		sh(t, dir, "cmp disk/f before")
	}
	point := mount(t, dir, "disk/f", "mnt")
	mustSay(t, string(read(t, point, "status")), `job "run" awaits 1 of 2 nodes: 1`)
	mustSay(t, sh(t, dir, "ls mnt/records | xargs; qiofs verify 1/f || echo exit $?"), "0000\n", "1 of 1 record verified", "exit 1")
	unmount(t, point)
	sh(t, dir, "qiofs put 1/f --job run --abort; cmp disk/f before")

	// Each host appends while it still remembers an older size.
	sh(t, dir, jobScript(flags, `
		node 0; node 1; qiofs put 0/f data --grid 2,1,1,1; qiofs put 1/f data --grid 2,1,1,1
		qiofs put serial data data data data $flags`))
	putMustEqual(t, dir, "serial", "disk/f")
}

func TestJobSurvivesKilledProcesses(t *testing.T) {
	t.Parallel()
	dir := jobHosts(t)
	putRandom(t, dir, "data", 16*16*8*8*576)
	// When head returns, put has taken all but a pipe's worth of its bytes, and is at work on its part.
	sh(t, dir, `
		split -d -n 2 data part; mkfifo pipe
		flags='--create --dims 16,16,8,8 --grid 1,1,2,1'
		for n in 0 1; do
			qiofs put $n/f - $flags --job run --node $n < pipe &
			exec 3> pipe; head -c 4000000 /dev/zero >&3; kill -9 $!; wait $! || true; exec 3>&-
		done 2> /dev/null`)
	mustSay(t, run(t, dir, qiofs, "ls", "disk/f"), "0 records", "awaits 2 of 2 nodes: 0,1")
	sh(t, dir, `
		flags='--create --dims 16,16,8,8 --grid 1,1,2,1'
		for n in 0 1; do qiofs put $((1 - n))/f part0$n $flags --job run --node $n; done
		qiofs put serial data $flags`)
	putMustEqual(t, dir, "serial", "disk/f")
}

func TestJobIsAbortedOnAFullDisk(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	jobField(t, dir, 2)
	if r := try(t, dir, "sh", "-c", "mkdir small && mount -t tmpfs -o size=$((768 << 10)) tmpfs small"); r.code != 0 {
		t.Skipf("skipped for want of the right to mount a tmpfs: %s", r.stderr)
	}
	t.Cleanup(func() { run(t, dir, "umount", "--lazy", "small") })
	sh(t, dir, "qiofs put small/f data --create --dims 8,4,4,8; cp small/f before")
	putFails(t, dir, 1, "qiofs put small/f data --grid 1,1,1,2 --job run --node 0", "no space")
	sh(t, dir, "qiofs put small/f --job run --abort; cmp small/f before")
}

// jobMPI lets Open MPI run as root, and on fewer cores than processes.
var jobMPI = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
	"OMPI_MCA_plm_rsh_agent=false", "OMPI_MCA_btl=self,vader", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
}

func TestJobUnderMpirun(t *testing.T) {
	t.Parallel()
	needPrograms(t, "mpirun")
	dir := jobHosts(t)
	putRandom(t, dir, "data", 8*4*4*8*576)
	must(t, os.WriteFile(filepath.Join(dir, "process"), []byte(`set -eo pipefail
		view='--layout quda --grid 2,1,2,2'
		qiofs cat serial records/0000/payload $view --node auto |
			qiofs put $((OMPI_COMM_WORLD_RANK % 2))/f - --create --dims 8,4,4,8 --type gauge $view --job run7 --node auto`), 0o666))
	// A batch script's own number must not pass for that of each process.
	sh(t, dir, "qiofs put serial data --create --dims 8,4,4,8; SLURM_PROCID=0 "+strings.Join(jobMPI, " ")+" mpirun -n 8 bash process")
	putMustEqual(t, dir, "serial", "disk/f")
}
