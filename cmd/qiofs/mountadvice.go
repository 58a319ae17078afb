package main

import "github.com/qiofs/qiofs/records/report/advice"

var mountingAdvice = advice.Wording{
	advice.Unmount:      "run `qiofs unmount %s`",
	advice.Discard:      "add --discard",
	advice.AllowOther:   "--allow-other",
	advice.WithoutMount: "`qiofs cat`, `qiofs convert` and `qiofs put` need no mount",
	advice.EnableFUSE:   "start the container with `--device /dev/fuse --cap-add SYS_ADMIN`",
	advice.VerifyAll:    "`qiofs verify` tests them all",
	advice.ReadingHints: "--dims and --precision",
}
