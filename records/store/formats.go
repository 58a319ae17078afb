package store

import (
	"github.com/qiofs/qiofs/records/internal/flat"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// Table is every kind of file that can be opened. The first that recognises a file has it.
var Table = []format.Format{
	{Name: "lime", Recognise: qio.IsLIME, Open: qio.Open},
	{Name: "dime", Recognise: qio.IsDIME, Open: qio.Open},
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
