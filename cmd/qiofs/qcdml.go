package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/physics"
)

func qcdmlCommand() *cli.Command {
	return &cli.Command{
		Name: "qcdml", Usage: "print the QCDml document for the upload of an ILDG file", ArgsUsage: "FILE",
		UsageText:   usage("qcdml [options] FILE", "qcdml conf.110 --template conf.100.xml --update 110 > conf.110.xml"),
		Description: "Verifies FILE, and fills in its LFN, precision, field, crcCheckSum and avePlaquette. The rest of the template is kept.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "template", TakesFile: true, Usage: "start from `DOC`, of QCDml 2.0 or 1.3, and not from a blank one"},
			&cli.StringFlag{Name: "lfn", Usage: "the logical file `NAME`, if FILE has none"},
			&cli.StringFlag{Name: "update", Usage: "the configuration's `NUMBER` in its Markov chain"},
		}, readFlags()),
		Action: runQCDml,
	}
}

func runQCDml(c *cli.Context) error {
	flags := readFlagsOf(c, 1, 1)
	reading, options := flags.reading(), physics.QCDmlOptions{LFN: c.String("lfn"), Update: c.String("update")}
	if flags.err != nil {
		return flags.err
	}
	if c.IsSet("template") {
		template, err := os.Open(c.String("template"))
		if err != nil {
			return err
		}
		defer template.Close()
		options.Template = template
	}
	file, err := openWithNotes(c.Args().First(), reading)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, stop := interruptible()
	defer stop()
	document, err := physics.QCDml(ctx, file, options)
	if err != nil {
		return plainInterruption(err)
	}
	_, err = os.Stdout.Write(document)
	return err
}
