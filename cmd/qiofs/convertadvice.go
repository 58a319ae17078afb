package main

import "github.com/qiofs/qiofs/records/report/advice"

var convertingAdvice = advice.Wording{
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
