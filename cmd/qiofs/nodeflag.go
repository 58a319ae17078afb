package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/survey"
	"github.com/qiofs/qiofs/records/system/launch"
)

func nodeFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "node", Usage: usage} }

// node reads --node: a number, or auto for the one that the launcher gave this process.
func (r *flagReader) node() int {
	if !r.c.IsSet("node") {
		return 0
	}
	text := strings.TrimSpace(r.c.String("node"))
	if r.nodeIsAuto() {
		return r.launched().Number
	}
	node, err := strconv.Atoi(text)
	if err != nil {
		r.fail("--node: expected a number or auto, found %.40q", text)
	}
	return node
}

func (r *flagReader) nodeIsAuto() bool {
	return strings.EqualFold(strings.TrimSpace(r.c.String("node")), "auto")
}

// launched refuses a launch that does not fit --grid. Only put can take its grid from elsewhere, and then checks that itself.
func (r *flagReader) launched() launch.Process {
	self, err := launch.Self()
	if err == nil && (r.c.IsSet("grid") || !r.c.IsSet("job")) {
		err = self.Fits(int(r.extents("grid").Volume()))
	}
	if err != nil {
		r.fail("--node auto: %v", err)
	}
	return self
}

func shareFlag() cli.Flag {
	return &cli.StringFlag{Name: "node", Usage: "with `auto`, divide the files among the processes of mpirun or srun"}
}

// share reads --node for a command that works on many files.
func (r *flagReader) share() survey.Share {
	if !r.c.IsSet("node") {
		return survey.Share{}
	}
	self, err := launch.Self()
	switch {
	case !r.nodeIsAuto():
		r.fail("--node: expected auto, which divides the files among the processes of mpirun or srun, found %.40q", r.c.String("node"))
	case err != nil:
		r.fail("--node auto: %v", err)
	case self.Number >= self.Size:
		r.fail("--node auto: the launcher numbered this process %d, but does not say that it started more than %[1]d", self.Number)
	}
	return survey.Share{Node: self.Number, Nodes: self.Size}
}
