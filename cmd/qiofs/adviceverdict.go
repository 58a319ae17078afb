package main

import "github.com/qiofs/qiofs/records/report/advice"

var verdictAdvice = advice.Wording{
	advice.ListRecords: "`qiofs ls` lists the records",
}
