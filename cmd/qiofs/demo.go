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
		Name: "demo", Usage: "make a small file, mount it, browse it and copy a record in",
		UsageText: usage("demo [--keep]", "demo --keep"),
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "keep", Usage: "leave the file mounted"}},
		Action:    runDemo,
	}
}

// Lines that start with # are shown but not run.
const demoScript = `# A file with a gauge field and a real field whose value is each site's rank.
qiofs ls demo.scidac
# Mount it, with the sites in even-odd order.
qiofs mount demo.scidac mnt --rw --order even-odd
ls mnt mnt/records mnt/records/0001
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
	mountPoint := filepath.Join(dir, "mnt")
	if err = writeDemoFile(filepath.Join(dir, "demo.scidac")); err == nil {
		err = runScript(ctx, dir, demoScript)
	}
	if err == nil && c.Bool("keep") {
		fmt.Printf("\nStill mounted at %s\nWhen you have done: qiofs unmount %[1]s && rm -r %s\n", mountPoint, dir)
		return nil
	}
	if err == nil {
		err = runScript(ctx, dir, "# Clean up.\nqiofs unmount mnt")
	}
	if _, statErr := os.Stat(filepath.Join(mountPoint, "status")); statErr == nil {
		if unmountErr := fusefs.Unmount(mountPoint, true); unmountErr != nil {
			return errors.Join(err, unmountErr)
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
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
		records.WriteSites(w, records.Group{XML: []byte("<info>the rank of each site</info>\n")}, records.Serial, func(coords []int, site []float32) {
			site[0] = float32(extents.Rank(coords))
		}),
		w.Close())
}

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
		words := strings.Fields(line)
		if words[0] == "qiofs" {
			words[0] = self
		}
		step := exec.CommandContext(ctx, words[0], words[1:]...)
		step.Dir, step.Stdout, step.Stderr = dir, os.Stdout, os.Stderr
		if err := step.Run(); err != nil {
			return exitError{exitFailure, fmt.Sprintf("the demo stopped at `%s`: %v", line, err)}
		}
	}
	return nil
}
