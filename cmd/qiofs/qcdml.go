package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/survey"
)

func qcdmlCommand() *cli.Command {
	return &cli.Command{
		Name: "qcdml", Usage: "print the QCDml document for the upload of an ILDG file", ArgsUsage: "FILE",
		UsageText:   usage("qcdml [options] FILE", "qcdml conf.110 --template conf.100.xml > conf.110.xml"),
		Description: "Verifies FILE, and fills in its LFN, update, precision, field, crcCheckSum and avePlaquette. The rest of the template is kept.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "template", TakesFile: true, Usage: "start from `DOC`, of QCDml 2.0 or 1.3, and not from a blank one"},
			&cli.StringFlag{Name: "lfn", Usage: "the logical file `NAME`, if FILE has none"},
			&cli.StringFlag{Name: "update", Usage: "the configuration's `NUMBER` in its Markov chain", DefaultText: "from FILE's header or name"},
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
	var err error
	if options.Template, err = readTemplate(c, "template"); err != nil {
		return err
	}
	file, err := openWithNotes(c.Args().First(), reading)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, stop := console.Interruptible()
	defer stop()
	document, err := physics.QCDml(ctx, file, options)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(document)
	return err
}

// readTemplate reads the document that a flag names, or returns nil without the flag.
func readTemplate(c *cli.Context, flag string) (physics.Template, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	file, err := survey.OpenText(c.String(flag))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return physics.ReadTemplate(file)
}
