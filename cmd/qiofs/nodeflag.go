package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/ingest"
)

func nodeFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "node", Usage: usage} }

// node reads --node: a number, or auto for the one that the launcher gave this process.
func (r *flagReader) node() int {
	if !r.c.IsSet("node") {
		return 0
	}
	text := strings.TrimSpace(r.c.String("node"))
	if strings.EqualFold(text, "auto") {
		node, err := ingest.LauncherNode()
		if err != nil {
			r.fail("--node auto: %v", err)
		}
		return node
	}
	node, err := strconv.Atoi(text)
	if err != nil {
		r.fail("--node: expected a number or auto, found %.40q", text)
	}
	return node
}
