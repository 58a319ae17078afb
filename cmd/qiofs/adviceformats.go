package main

import "github.com/qiofs/qiofs/records/report/advice"

var formatsAdvice = advice.Wording{
	advice.GiveType:      "add --type",
	advice.DescribeLinks: "add --type gauge, --dims and --precision",
	advice.ChoosePair:    "--record compares one pair",
	advice.PutWithLayout: "store it with `qiofs put --layout`",
}
