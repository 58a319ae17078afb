package main

import "github.com/qiofs/qiofs/records/report/advice"

var writingAdvice = advice.Wording{
	advice.CreateFile:    "add --create and --dims",
	advice.KeepPackaging: "leave out --container, --volumes and --file-order, or change the file with `qiofs convert`",
	advice.GiveSingle:    "add --precision 32",
	advice.PrintBinX:     "`qiofs binx` prints one",
	advice.Measure:       "use `qiofs stats`",
	advice.PickRecords:   "use `qiofs convert --records`",
	advice.CheckView:     "check --byte-order, --precision, --layout and --grid",
	advice.FinishJob:     "run `qiofs put FILE --job NAME --finish`",
	advice.AbortJob:      "run `qiofs put FILE --job NAME --abort`",
	advice.MixLaunches:   "run `qiofs put FILE --job NAME --finish --mix-launches`",
}
