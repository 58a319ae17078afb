// Package demo makes some small files, and runs this program's commands on them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/fusefs"
)

// demoScript is for sh. It needs no mount.
const demoScript = `# Look inside a file. It has a gauge field, and a real field that numbers the sites.
qiofs ls demo.scidac
# Convert the gauge field, and see that the numbers are the same. The ending chooses the format.
qiofs convert demo.scidac conf.ildg --records 0 --lfn lfn://demo/conf
qiofs convert conf.ildg conf.nersc
qiofs diff conf.ildg conf.nersc
# Describe it for the ILDG.
qiofs qcdml conf.ildg --update 1 | grep -e LFN -e CheckSum -e Plaquette
# Look after an ensemble. A tar archive of it would do as well.
qiofs ls ensemble
qiofs verify ensemble
qiofs stats ensemble | grep 'mean plaquette'
# Move a propagator to MILC's records, gamma basis and normalisation, and see its pion correlator.
qiofs convert prop.scidac milc.scidac --from chroma --for milc --stored-basis degrand-rossi --kappa 0.125 --source 0,0,0,0
qiofs stats milc.scidac --per-t | tail -n 9
# Read what each of two QUDA processes keeps in memory.
qiofs cat conf.nersc records/0/payload --layout quda --grid 1,1,1,2 --node 0 -o node0
qiofs cat conf.nersc records/0/payload --layout quda --grid 1,1,1,2 --node 1 -o node1
# Write that back as those processes would. The record appears once both have written.
qiofs put demo.scidac - --type gauge --layout quda --grid 1,1,1,2 --job run --node 1 < node1
qiofs put demo.scidac - --type gauge --layout quda --grid 1,1,1,2 --job run --node 0 < node0
qiofs diff demo.scidac conf.ildg --record 2,0
qiofs rm demo.scidac 2`

const demoMount = `# Mount the file, with the sites in even-odd order.
qiofs mount demo.scidac mnt --rw --order even-odd`

// demoUnmounted takes the place of demoMounted where FUSE is forbidden.
const demoUnmounted = `# This machine allows no mount, so that part is left out. cat gives each file that a mount would show.
qiofs cat demo.scidac records/1/record.xml
qiofs cat demo.scidac records/1/payload --order even-odd | od -An -t f4 | sed -n 1,2p`

const demoMounted = `ls mnt mnt/records mnt/records/0001
cat mnt/records/0001/record.xml
# The even sites come first, in this machine's byte order.
od -An -t f4 -N 32 mnt/records/0001/payload
# Copy a record in. It is on disk when cp returns.
cp -r mnt/records/0001 mnt/records/mine
cmp mnt/records/0001/payload mnt/records/mine/payload
cat mnt/status
qiofs verify demo.scidac
# In a batch job, mount for just one command. A propagator is one array, whatever records hold it.
qiofs mount milc.scidac prop --basis chiral --run 'head -n 1 prop/propagator.npy | tail -c +11'`

// Run shows the demo in a temporary directory. With keep, that stays, and its file stays mounted.
func Run(ctx context.Context, keep bool) error {
	dir, err := os.MkdirTemp("", "qiofs-demo-")
	if err != nil {
		return err
	}
	isKept, err := showDemo(ctx, dir, keep)
	mountPoint := filepath.Join(dir, "mnt")
	if isKept {
		fmt.Printf("\nStill mounted at %s\nWhen you have done: qiofs unmount %[1]s && rm -r %s\n", mountPoint, dir)
		return nil
	}
	if _, statErr := os.Stat(filepath.Join(mountPoint, "status")); statErr == nil {
		if unmountErr := fusefs.Unmount(mountPoint, true); unmountErr != nil {
			return errors.Join(err, unmountErr)
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func showDemo(ctx context.Context, dir string, keep bool) (isKept bool, err error) {
	if err := writeDemoFiles(dir); err != nil {
		return false, err
	}
	if err := runScript(ctx, dir, demoScript); err != nil {
		return false, err
	}
	if runScript(ctx, dir, demoMount) != nil { // it has said why
		return false, runScript(ctx, dir, demoUnmounted)
	}
	if err := runScript(ctx, dir, demoMounted); err != nil || keep {
		return err == nil, err
	}
	return false, runScript(ctx, dir, "# Clean up.\nqiofs unmount mnt")
}

// runScript shows each line of a script, and runs those that are not comments.
func runScript(ctx context.Context, dir, script string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(script, "\n") {
		if strings.HasPrefix(line, "#") {
			fmt.Printf("\n%s\n", line)
			continue
		}
		fmt.Println("$", line)
		// This program may not be on PATH, nor be called qiofs.
		step := exec.CommandContext(ctx, "sh", "-c", `qiofs() { "$QIOFS" "$@"; }; `+line)
		step.Env = append(step.Environ(), "QIOFS="+self)
		step.Dir, step.Stdout, step.Stderr = dir, os.Stdout, os.Stderr
		if err := step.Run(); err != nil {
			return exit.Errorf(exit.Failure, "the demo stopped at `%s`: %v", line, err)
		}
	}
	return nil
}
