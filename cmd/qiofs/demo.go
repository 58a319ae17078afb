package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "make a small file, and show the other commands at work on it",
		UsageText: usage("demo [--keep]", "demo --keep"),
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "keep", Usage: "leave the file mounted"}},
		Action:    runDemo,
	}
}

// demoScript is for sh. It needs no mount.
const demoScript = `# Look inside a file. It has a unit gauge field, and a real field that numbers the sites.
qiofs ls demo.scidac
# Convert the gauge field, and see that the numbers are the same.
mkdir ensemble
qiofs convert demo.scidac ensemble/conf.1 --records 0 --ildg
qiofs convert ensemble/conf.1 ensemble/conf.2 --format nersc --rows 2
qiofs diff ensemble/conf.1 ensemble/conf.2
# Check an ensemble, and describe a configuration for the ILDG.
qiofs ls ensemble
qiofs stats ensemble
qiofs verify ensemble --physics
qiofs qcdml ensemble/conf.1 --update 1 | grep -e LFN -e CheckSum -e Plaquette
# Read what the second of two QUDA processes keeps in memory.
qiofs cat ensemble/conf.2 records/0/payload --layout quda --grid 1,1,1,2 --node 1 > node1
# Write with no mount, as the two processes of a job. The record counts once both have written.
qiofs put demo.scidac - --type gauge --layout quda --grid 1,1,1,2 --job run --node 1 < node1
qiofs cat ensemble/conf.2 records/0/payload --layout quda --grid 1,1,1,2 --node 0 > node0
qiofs put demo.scidac - --type gauge --layout quda --grid 1,1,1,2 --job run --node 0 < node0
qiofs diff demo.scidac ensemble/conf.1 --record 2,0
# Remove that record again.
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
qiofs verify demo.scidac`

func runDemo(c *cli.Context) (err error) {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	dir, err := os.MkdirTemp("", "qiofs-demo-")
	if err != nil {
		return err
	}
	isKept, err := showDemo(ctx, dir, c.Bool("keep"))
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
	if err := writeDemoFile(filepath.Join(dir, "demo.scidac")); err != nil {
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

func writeDemoFile(path string) error {
	extents := lattice.Extents{4, 4, 4, 8}
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: extents, XML: []byte("<title>qiofs demo</title>\n")})
	if err != nil {
		return err
	}
	gauge := records.Group{Description: records.Description{Shape: []int{4, 3, 3}}, XML: []byte("<info>unit gauge field</info>\n")}
	return errors.Join(
		records.WriteSites(w, gauge, records.Serial, func(_ []int, links []complex128) {
			for mu := range 4 {
				links[9*mu], links[9*mu+4], links[9*mu+8] = 1, 1, 1
			}
		}),
		records.WriteSites(w, records.Group{XML: []byte("<info>the number of each site, x fastest</info>\n")}, records.Serial, func(coords []int, site []float32) {
			site[0] = float32(extents.Rank(coords))
		}),
		w.Close())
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
			return exitError{exitFailure, fmt.Sprintf("the demo stopped at `%s`: %v", line, err)}
		}
	}
	return nil
}
