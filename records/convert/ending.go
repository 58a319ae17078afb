package convert

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// ildgEnding is one of LIME's, and also asks for ILDG's records.
const ildgEnding = ".ildg"

// foreignEndings promise a kind of file that no format here writes.
var foreignEndings = []string{
	".h5", ".hdf5", ".hdf", ".he5", ".nc", ".npz", ".mat", ".jld", ".jld2", ".pkl", ".pt", ".csv", ".json", ".xml", ".sdb", ".kyu",
	".gz", ".zst", ".bz2", ".xz", ".zip", ".tar", ".tgz", ".ddalphaamg",
}

var trailingNumber = regexp.MustCompile(`\.\d+$`)

// endingOf returns .nersc for conf.100.nersc and for conf.nersc.100.
func endingOf(path string) string {
	return strings.ToLower(filepath.Ext(trailingNumber.ReplaceAllString(filepath.Base(path), "")))
}

// PromisedBy says what the ending of a new file's name asks for. The format is "" if it says nothing.
func PromisedBy(path string) (formatName string, ildg bool, err error) {
	ending := endingOf(path)
	found := slices.IndexFunc(store.Table, func(f format.Format) bool { return slices.Contains(f.Endings, ending) })
	switch {
	case found >= 0 && store.Table[found].Writing != nil:
		return store.Table[found].Name, ending == ildgEnding, nil
	case found >= 0 || slices.Contains(foreignEndings, ending):
		return "", false, BadOptionsf("%s: qiofs cannot write %s files: choose another ending, or give %v with one of %s",
			path, ending, advice.OptionFormat, strings.Join(Formats(), ", "))
	}
	return "", false, nil
}

var packedEnding = regexp.MustCompile(`(?i)\.(gz|zst|zstd)$`)

// withEnding puts an ending in the place of one that names a format. A name without such a one keeps what it has.
func withEnding(name, ending string) string {
	name = packedEnding.ReplaceAllString(name, "")
	old, number := endingOf(name), trailingNumber.FindString(name)
	if !slices.ContainsFunc(store.Table, func(f format.Format) bool { return slices.Contains(f.Endings, old) }) {
		return name
	}
	stem := strings.TrimSuffix(name, number)
	return strings.TrimSuffix(stem, filepath.Ext(stem)) + ending + number
}

// defaultName is the input's own, but for an ending that would name the wrong format.
func (o Options) defaultName(relative string) string {
	found := slices.IndexFunc(store.Table, func(f format.Format) bool { return f.Name == o.Format && f.Endings != nil })
	switch {
	case o.WantsILDG() || o.QCDml != nil:
		return withEnding(relative, ildgEnding)
	case found >= 0:
		return withEnding(relative, store.Table[found].Endings[0])
	case o.For != "":
		return withEnding(relative, "")
	}
	return packedEnding.ReplaceAllString(relative, "")
}
