package main

import (
	"context"
	"os"

	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
)

// otherFormat returns the format of one field, such as nersc, that the name of put's new file promises, or "".
func (r *flagReader) otherFormat() string {
	format, _, _ := convert.PromisedBy(r.c.Args().First()) // followEnding reports a bad ending
	holdsRecords := format == packing.LIME.String() || format == packing.DIME.String()
	if holdsRecords || r.c.IsSet("container") || len(r.makingFlags()) == 0 {
		return ""
	}
	return format
}

// checkOtherFormat refuses what a file of one field has no place for.
func (r *flagReader) checkOtherFormat(format string) {
	c, path := r.c, r.c.Args().First()
	for _, name := range []string{"job", "xml", "file-xml", "ildg", "lfn", "volumes", "io-grid", "file-order", "chunk"} {
		if c.IsSet(name) {
			r.fail("%s: --%s is not for the format %s, which holds one field and no more: name the file .scidac or .ildg", path, name, format)
		}
	}
	if _, err := os.Lstat(path); c.NArg() > 2 || err == nil && c.Bool("append") {
		r.fail("%s: the format %s holds only one field, so no second one can be added: name the file .scidac", path, format)
	}
}

func putOtherFormat(ctx context.Context, path string, options ingest.PutOptions, in ingest.Input) (plaquettes []ingest.Plaquette, err error) {
	replace := options.Overwrite
	options.Create, options.Append, options.Overwrite = true, false, false
	err = convert.ByWayOfLIME(ctx, path, replace, func(ctx context.Context, lime string) (err error) {
		plaquettes, err = ingest.Put(ctx, lime, options, in)
		return err
	})
	if err != nil {
		return nil, err
	}
	return plaquettes, nil
}
