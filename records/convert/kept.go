package convert

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
)

// kept is what goes with a record's numbers into the new file.
type kept struct {
	xml  []byte
	ildg *write.ILDG
	// frames are other programs' physical records, such as tmLQCD's propagator-type.
	frames []disk.Span
	// binary has the stored bytes, if they are big-endian and in rank order.
	binary disk.Span
}

// keptOf needs a guard.
func keptOf(index format.Index, n int) kept {
	file, isQIO := index.(*qio.File)
	if !isQIO {
		return kept{xml: index.Record(n).XML()}
	}
	record := file.At(n)
	group := record.Group()
	k := kept{xml: userText(record.Frame(group.XML)), frames: foreignFrames(file, n)}
	if file.Sites() == nil || !field.HasSites(record.Heading().Description) {
		k.binary = record.Frame(group.Binary)
	}
	if name, isILDG := ildgField(record); isILDG || record.LFN() != nil {
		k.ildg = &write.ILDG{Field: name, LFN: string(record.LFN())}
	}
	return k
}

// ildgField returns the name, such as su3gauge, that a record's ILDG format gives its field. It needs a guard.
func ildgField(record format.Record) (name string, isILDG bool) {
	indexed, isQIO := record.(*qio.Record)
	if !isQIO {
		return "", false
	}
	own := indexed.Frame(indexed.Group().Governing)
	if !own.Exists() || qio.RoleOf(own.Type) != qio.RoleILDGFormat {
		return "", false
	}
	parsed, _ := scidac.ParseFormat(own.Text()) // it was sound when the record was indexed
	return parsed.Field, true
}

// userText keeps what follows an inner NUL too. It needs a guard.
func userText(s disk.Span) []byte {
	if !s.Exists() {
		return []byte(write.MissingXML)
	}
	return bytes.TrimSuffix(s.All(), []byte{0})
}

func isForeign(master *qio.Volume, n int) bool {
	role := master.Role(n)
	// The first QIO ended its files with an empty frame that has no type.
	return (role == qio.RoleOther || role == qio.RoleFormat) && master.Frame(n).Type != ""
}

// foreignFrames returns other programs' frames from the end of the record before
// to the end of this one. The last record also takes those that end the file.
func foreignFrames(file *qio.File, n int) (frames []disk.Span) {
	endOf := func(n int) int {
		group := file.At(n).Group()
		return int(max(group.Binary, group.Checksum)) + 1
	}
	master, first, end := file.Master(), 0, endOf(n)
	if n > 0 {
		first = endOf(n - 1)
	}
	// Any other frame there begins a record that was lost.
	for n == file.NumRecords()-1 && end < master.NumFrames() && (master.Role(end) == qio.RoleOther || master.Role(end) == qio.RoleLFN) {
		end++
	}
	// A format describes the next data, so only the last one before the data holds.
	described := false
	for at := end - 1; at >= first; at-- {
		isFormat := master.Role(at) == qio.RoleFormat
		if isForeign(master, at) && (!isFormat || !described && at < int(file.At(n).Group().Binary)) {
			frames, described = append(frames, master.Frame(at)), described || isFormat
		}
	}
	slices.Reverse(frames)
	return frames
}

// maxLIMEType is the room in a LIME header. DIME's types may be longer.
const maxLIMEType = 128

// Grid and tmLQCD each state the precision in a frame of their own.
var statedBits = regexp.MustCompile(`(<floating_point>\s*IEEE|<precision>\s*)(32|64)`)

// framesOf returns a record's foreign frames as they are, but for a precision that is no longer true.
func (c *conversion) framesOf(r *reading) (frames []write.Frame, err error) {
	for _, span := range r.kept.frames {
		if c.Packaging.Container == packing.LIME && len(strings.TrimPrefix(span.Type, qio.DIMEPrefix)) > maxLIMEType {
			c.report.lose(span.Type, "LIME has no room for so long a type")
			continue
		}
		data := span.Open(span.File)
		if r.out.floatChanged() && qio.RoleOf(span.Type) == qio.RoleFormat {
			text, err := io.ReadAll(data)
			if err != nil {
				return nil, r.wrap(err)
			}
			text = statedBits.ReplaceAll(text, fmt.Appendf(nil, "${1}%d", c.Float))
			data = io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))
		}
		frames = append(frames, write.Frame{Type: span.Type, Data: data})
	}
	return frames, nil
}

// noteUnkeptFrames names the types of foreign frame of which the new file has none.
func (c *conversion) noteUnkeptFrames(keptTypes map[string]bool) error {
	for n, count := range c.inputs.counts {
		if count < 0 {
			continue
		}
		index, err := c.inputs.index(n)
		if err != nil {
			return err
		}
		file, isQIO := index.(*qio.File)
		for at := 0; isQIO && at < file.Master().NumFrames(); at++ {
			if master := file.Master(); isForeign(master, at) && !keptTypes[master.Frame(at).Type] {
				c.report.lose(master.Frame(at).Type, "they go with no record that was written")
			}
		}
	}
	return nil
}

// fileXML returns the first file metadata that the inputs have. It refuses inputs
// whose metadata gives their records different meanings, since only one can be kept.
func (c *conversion) fileXML(chosen choice) (xml []byte, err error) {
	used := []int{0}
	if len(chosen.picks) > 0 {
		used = nil
	}
	for _, p := range chosen.picks {
		used = append(used, p.input)
	}
	seen, firstName, firstMeaning, others := map[int]bool{}, "", "", 0
	for _, n := range used {
		if seen[n] {
			continue
		}
		seen[n] = true
		name, text, err := c.readFileXML(n)
		if err != nil {
			return nil, err
		}
		if len(seen) == 1 {
			firstName, firstMeaning = name, meaningOf(text)
		}
		switch {
		case meaningOf(text) != firstMeaning:
			return nil, errs.Invalidf("%s and %s cannot be joined: the file XML of only one says that its records hold one parity", firstName, name)
		case string(text) == write.MissingXML:
		case xml == nil:
			xml = text
		case !bytes.Equal(text, xml):
			others++
		}
	}
	if others > 0 {
		c.report.notef("not kept, as a file has only one: the file XML of %d more of the inputs", others)
	}
	return xml, nil
}

func (c *conversion) readFileXML(input int) (name string, text []byte, err error) {
	index, err := c.inputs.index(input)
	if err != nil {
		return "", nil, err
	}
	var span disk.Span
	if file, isQIO := index.(*qio.File); isQIO {
		span = file.FileXML()
	}
	err = index.Watch().Access(func() error { text = userText(span); return nil })
	return index.Watch().Name(), text, err
}

// meaningOf returns MILC's or QUDA's mark that all of a file's records hold one parity, or "".
func meaningOf(fileXML []byte) string {
	if value, _ := scidac.Lookup(fileXML, "format"); value == "Packed" {
		return value
	}
	if value, _ := scidac.Lookup(fileXML, "subset"); value == "parity" {
		return value
	}
	return ""
}
