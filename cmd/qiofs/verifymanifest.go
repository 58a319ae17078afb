package main

import (
	"context"
	"fmt"
	"os"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/survey"
)

// addManifests finds out before the walk what would keep a manifest from being read or written.
func addManifests(ctx context.Context, flags *flagReader, options *survey.Options) (err error) {
	c := flags.c
	for _, name := range []string{"manifest", "write-manifest"} {
		if !c.IsSet(name) || flags.err != nil {
			continue
		}
		if c.String(name) == "" || c.String("write-manifest") == "-" || c.NArg() != 1 || isFile(ctx, c.Args().First()) {
			flags.fail("--%s takes the name of a file, and goes with one directory or archive", name)
		}
		options.Ignored = append(options.Ignored, c.String(name))
	}
	if options.Hash = c.IsSet("write-manifest"); options.Hash && options.Share.IsPart() {
		flags.fail("--write-manifest needs all the files in one process, so leave out --node")
	}
	if err = flags.err; err == nil && options.Hash {
		err = survey.CheckManifestPath(c.String("write-manifest"))
	}
	if err == nil && c.IsSet("manifest") {
		options.Against, err = survey.ReadManifest(c.String("manifest"))
	}
	if err == nil && options.Against != nil && options.Against.Len() == 0 {
		return fmt.Errorf("%s: the manifest lists no file", c.String("manifest"))
	}
	return err
}

// isFile is false for a path that leads nowhere, whose walk says so.
func isFile(ctx context.Context, path string) bool {
	return !survey.IsDirectory(ctx, path) && (path == "-" || !survey.Modified(path).IsZero())
}

// saveManifest returns the command's error. An older manifest stays if files are bad, as it may be the evidence.
func saveManifest(path string, quiet bool, tally *survey.Tally, verdict error) (err error) {
	if path == "" {
		return verdict
	}
	switch _, absent := os.Lstat(path); {
	case tally.Manifest == nil || tally.Manifest.Len() == 0:
		err = fmt.Errorf("%s: the manifest is not written, as not every file could be read", path)
	case verdict != nil && absent == nil:
		err = fmt.Errorf("%s: the older manifest is kept, as files are bad; remove it to record them as they are", path)
	default:
		err = tally.Manifest.Save(path)
	}
	if err == nil && !quiet {
		console.Remarkf("%s: recorded %s", path, count(tally.Manifest.Len(), "file"))
	}
	return lastOf(err, verdict)
}
