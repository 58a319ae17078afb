package write

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/qiofs/qiofs/records/internal/field"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// claim finds the names under which programs store a plaquette or a link trace.
var claim = regexp.MustCompile(`(?i)plaq|link.?tr`)

// gridNorm is the type of the frame in which Grid stores a field's norm. Its reader compares that.
const gridNorm = "FieldNormMetaData"

// staleClaims warns of the texts that stay, and give numbers that were measured on the old data. It needs a guard.
func (p *replacement) staleClaims() (warnings []string) {
	const maxSearched = 1 << 20
	_, isGauge := field.LinksOf(p.old.Heading().Description)
	var plaquette, norm string
	for _, n := range p.textsAbout() {
		f := p.file.Master().Frame(n)
		if f.Length > maxSearched || n == int(p.old.Group().XML) && !bytes.Equal(f.Text(), p.entry.XML) {
			continue
		}
		if f.Type == gridNorm {
			norm = f.Type
		} else if isGauge && claim.Match(f.All()) {
			plaquette = f.Type
		}
	}
	if plaquette != "" {
		warnings = append(warnings, fmt.Sprintf("record %d has a new payload, but %q still gives the old one's plaquette or link trace: "+
			"a program that checks it will refuse the file; `qiofs stats` gives the new values", p.number, plaquette))
	}
	if norm != "" {
		warnings = append(warnings, fmt.Sprintf("record %d has a new payload, but %q still gives the old one's norm, which Grid checks", p.number, norm))
	}
	return warnings
}

// textsAbout returns the frames that may speak of the old record: the file's XML,
// and the user's and other programs' texts between its neighbours.
func (p *replacement) textsAbout() (frames []int) {
	master := p.file.Master()
	from, end := 0, master.NumFrames()
	if p.number > 0 {
		before := p.file.At(p.number - 1).Group()
		from = int(max(before.Binary, before.Checksum))
	}
	if g := p.old.Group(); p.number < p.file.NumRecords()-1 {
		end = int(max(g.Binary, g.Checksum))
	}
	if n := master.Find(qio.RoleFileXML); n != qio.Absent {
		frames = append(frames, n)
	}
	for n := from; n < end; n++ {
		if role := master.Role(n); role == qio.RoleOther || role == qio.RoleRecordXML || role == qio.RoleFormat {
			frames = append(frames, n)
		}
	}
	return frames
}
