package main

import (
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/survey"
	"github.com/qiofs/qiofs/records/system/launch"
)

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
