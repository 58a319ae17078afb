package records

import (
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// formats is every kind of file that can be opened. The first that recognises a file has it.
var formats = []format.Format{
	{Name: "lime", Recognise: qio.IsLIME, Open: qio.Open},
	{Name: "dime", Recognise: qio.IsDIME, Open: qio.Open},
}
