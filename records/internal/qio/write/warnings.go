package write

import (
	"fmt"
	"strconv"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A census counts what a file holds, for its limit and for warnings.
type census struct {
	frames, records int
	ildg            int // records that have an ILDG format
}

func (c census) with(e *entry) census {
	const binaryAndChecksum = 2
	c.frames += len(e.head) + len(e.Frames) + len(e.formats) + binaryAndChecksum
	c.records++
	if len(e.formats) > 0 && e.formats[0].Type == qio.TypeILDGFormat {
		c.ildg++
	}
	return c
}

// checkLimit refuses a file that qiofs itself would not open.
func (c census) checkLimit(name string) error {
	const header = 3
	if c.frames+header > qio.MaxFrames {
		return errs.Invalidf("%s: it would pass the limit of %d physical records", name, qio.MaxFrames)
	}
	return nil
}

const (
	warnSecondRecord = "an ILDG file should hold one record only: Grid and tmLQCD cannot read this one, which now holds more"
	warnNoILDG       = "asking for ILDG had no effect: no new record is a gauge field in four dimensions"
)

// warningsSince returns what the user should know about the records that were added.
func (c census) warningsSince(before census, p packing.Packaging) (warnings []string) {
	if c.records == before.records {
		return nil
	}
	if c.ildg > 0 && c.records > 1 {
		warnings = append(warnings, warnSecondRecord)
	}
	if p.WantsILDG() && c.ildg == before.ildg {
		warnings = append(warnings, warnNoILDG)
	}
	return warnings
}

// countWarnings speaks up if the file's XML counts its vectors, as MILC's does, and a change makes that count wrong.
func countWarnings(fileXML []byte, before, after int) []string {
	if stated, _ := scidac.Lookup(fileXML, "Nvecs"); stated != strconv.Itoa(before) || before == after {
		return nil
	}
	return []string{fmt.Sprintf("the file's XML still counts %d vectors, and MILC reads that many, but it now has %d: to mend that, %v", before, after, advice.PickRecords)}
}
