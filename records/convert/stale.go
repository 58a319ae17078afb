package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// A field with other numbers or extents must not go out with what was measured on
// the old one: Grid would abort on it, and qiofs would call the new file damaged.

var (
	// headerFacts are the entries of a NERSC, MILC or openQCD header that hold only for the old field.
	headerFacts = regexp.MustCompile(`(?i)\s*<entry key="(\w*plaquette|link_trace|checksums?|scidac_checksum.|crc32hash|dimension_\d|n[xyzt]|gauge\.(s[st]plaq|nersc_\w+))">[^<]*</entry>`)
	// otherClaims are how Grid, MILC and Chroma put a plaquette into the user's XML.
	otherClaims = regexp.MustCompile(`<(plaq|linktr|w_plaq)>\s*[^\s<]|gauge\.s[st]plaq`)
	// staleFrames hold a plaquette or a norm.
	staleFrames = []string{"grid-format", "xlf-info", "bqcd-plaquette", "FieldNormMetaData"}
	// statedExtent is in tmLQCD's format, which has to stay: it alone tells a source, or two flavours.
	statedExtent = regexp.MustCompile(`<l[xyzt]>[^<]*`)
)

// dropStale takes out the metadata that describes a field as it was before a change.
func dropStale(reading *Reading, c *Content) error {
	c.Frames = slices.DeleteFunc(slices.Clone(c.Frames), func(f format.Frame) bool {
		return slices.Contains(staleFrames, strings.TrimPrefix(f.Type, qio.DIMEPrefix))
	})
	if c.XML = headerFacts.ReplaceAll(c.XML, nil); otherClaims.Match(c.XML) {
		c.XML = nil
		reading.note("not kept, as it gives the plaquette of the old links: the XML of %s")
	}
	if c.ILDG != nil && c.ILDG.LFN != "" && reading.batch.options.LFN == "" {
		c.ILDG = &format.ILDG{Field: c.ILDG.Field, LFN: reading.batch.defaultLFN()}
		reading.note("a new LFN was given to %s, as the old one names the field before the change")
	}
	return editFormats(c, func(text []byte) []byte {
		return statedExtent.ReplaceAllFunc(text, func(tag []byte) []byte {
			return fmt.Appendf(nil, "%s%d", tag[:4], c.Extents[strings.IndexByte("xyzt", tag[2])%len(c.Extents)])
		})
	})
}

// withoutClaims is dropStale for the file's XML.
func (b *Batch) withoutClaims(xml []byte) []byte {
	if !otherClaims.Match(xml) {
		return xml
	}
	b.notes.Add("not kept, as it gives the plaquette of the old links: the file XML of %s")
	return nil
}
