package store

import (
	"github.com/qiofs/qiofs/records/internal/flat"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// Table is every kind of file that can be opened. The first that recognises a file has it.
var Table = []format.Format{
	{Name: "lime", Endings: []string{".lime", ".scidac", ".ildg"}, Recognise: qio.IsLIME, Open: qio.Open, Writing: write.LIME},
	{Name: "dime", Endings: []string{".dime"}, Recognise: qio.IsDIME, Open: qio.Open, Writing: write.DIME},
	flat.NERSC,
	flat.MILC,
	flat.OpenQCD,
}

// Formats returns the names of the formats that can be opened and converted to.
func Formats() (names []string) {
	for _, f := range Table {
		names = append(names, f.Name)
	}
	return names
}
