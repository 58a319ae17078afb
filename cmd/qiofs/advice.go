package main

import "github.com/qiofs/qiofs/records/report/advice"

// wording makes the library's messages name this program's flags and commands.
var wording = advice.Wording{
	advice.GiveExtents:             "add --dims",
	advice.GivePrecision:           "add --precision",
	advice.GiveExtentsAndPrecision: "add --dims and --precision",
	advice.GiveGrid:                "give the grid with --grid",
	advice.SkipVerification:        "add --no-verify",
	advice.Salvage:                 "use `qiofs convert --salvage`",
	advice.ListRaw:                 "`qiofs ls --raw` lists them, and they are under raw/",
	advice.Convert:                 "use `qiofs convert`",
	advice.GiveType:                "add --type",
	advice.DescribeLinks:           "add --type gauge, --dims and --precision",
	advice.ChoosePair:              "--record compares one pair",
	advice.PutWithLayout:           "store it with `qiofs put --layout`",
	advice.ListRecords:             "`qiofs ls` lists the records",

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

	advice.Unmount:      "run `qiofs unmount %s`",
	advice.Discard:      "add --discard",
	advice.AllowOther:   "--allow-other",
	advice.WithoutMount: "`qiofs cat`, `qiofs convert` and `qiofs put` need no mount",
	advice.EnableFUSE:   "start the container with `--device /dev/fuse --cap-add SYS_ADMIN`",
	advice.VerifyAll:    "`qiofs verify` tests them all",
	advice.ReadingHints: "--dims and --precision",

	advice.GiveStoredBasis:  "add --stored-basis",
	advice.AskForBasis:      "add --basis",
	advice.GiveKappa:        "add --kappa",
	advice.GiveTimeBoundary: "add --time-boundary periodic or antiperiodic",
	advice.GiveSource:       "add --source X,Y,Z,T",
	advice.GiveOrigin:       "add --from CODE",
	advice.GiveChromaXML:    "add --xml FILE",
	advice.GiveParity:       "add --parity even or odd",
	advice.ConvertForCode:   "use `qiofs convert --for CODE`",

	advice.OptionBasis:        "--basis",
	advice.OptionKappa:        "--kappa",
	advice.OptionSource:       "--source",
	advice.OptionTimeBoundary: "--time-boundary",
	advice.OptionFrom:         "--from",
	advice.OptionChromaXML:    "--xml",
	advice.OptionPack:         "--pack",
	advice.OptionUnpack:       "--unpack",
	advice.OptionParity:       "--parity",

	advice.OptionFormat: "--format", advice.OptionFor: "--for", advice.OptionRecords: "--records",
	advice.OptionFloat: "--float", advice.OptionRows: "--rows", advice.OptionGauge: "--type gauge",
	advice.OptionTile: "--tile", advice.OptionTimes: "--t", advice.OptionReunitarize: "--reunitarize",
	advice.OptionSalvage: "--salvage", advice.OptionNoVerify: "--no-verify",
	advice.OptionExtents: "--dims", advice.OptionWordSize: "--precision", advice.OptionName: "--name", advice.OptionQCDml: "--qcdml",

	advice.OptionILDG: "--ildg", advice.OptionLFN: "--lfn", advice.OptionUpdate: "--update",
	advice.OptionChunk: "--chunk", advice.OptionVolumes: "--volumes", advice.OptionFileOrder: "--file-order",
	advice.OptionGrid: "--grid", advice.OptionIOGrid: "--io-grid",

	advice.ConvertToILDG: "use `qiofs convert --ildg --lfn NAME`",
}
