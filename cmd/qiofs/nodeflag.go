package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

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
