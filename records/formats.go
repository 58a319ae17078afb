package records

import (
	"github.com/qiofs/qiofs/records/internal/flat"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// formats is every kind of file that can be opened. The first that recognises a file has it.
var formats = []format.Format{
	{Name: "lime", Recognise: qio.IsLIME, Open: qio.Open},
	{Name: "dime", Recognise: qio.IsDIME, Open: qio.Open},
	flat.NERSC,
	flat.MILC,
	flat.OpenQCD,
}

// Formats returns the names of the formats that can be opened and converted to.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return names
}
