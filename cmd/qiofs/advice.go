package main

import "github.com/qiofs/qiofs/records/report/advice"

// adviseWithFlags makes the library's messages name this program's flags and commands.
func adviseWithFlags() {
	advice.Reword(fermionAdvice, mountingAdvice, formatsAdvice, verdictAdvice, readingAdvice, convertingAdvice, writingAdvice)
}

var readingAdvice = advice.Wording{
	advice.GiveExtents:             "add --dims",
	advice.GivePrecision:           "add --precision",
	advice.GiveExtentsAndPrecision: "add --dims and --precision",
	advice.GiveGrid:                "give the grid with --grid",
	advice.SkipVerification:        "add --no-verify",
	advice.Salvage:                 "use `qiofs convert --salvage`",
	advice.ListRaw:                 "`qiofs ls --raw` lists them, and they are under raw/",
	advice.Convert:                 "use `qiofs convert`",
}
