package qio

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

// claimReaders has the frames in which programs keep a plaquette, and how each spells it.
var claimReaders = map[string]func(text []byte) []format.Claims{
	"grid-format":    func(text []byte) []format.Claims { return taggedClaims(text, "plaquette", "link_trace") },
	"xlf-info":       xlfClaims,
	"bqcd-plaquette": bqcdClaims,
	TypeRecordXML:    func(text []byte) []format.Claims { return append(userClaims(text), carriedClaims(text)) },
	TypeFileXML:      userClaims,
}

// maxClaimFrames is how far from its payload a record's claims are sought.
const maxClaimFrames = 64

// Claims implements format.Claimant. They mean something only for a gauge field:
// a propagator's xlf-info repeats that of the links that it was computed on.
func (r *Record) Claims() format.Claims {
	var all []format.Claims
	for _, frame := range r.claimFrames() {
		name := strings.TrimPrefix(frame.Type, DIMEPrefix)
		for _, claims := range claimReaders[name](frame.Text()) {
			if claims.Plaquette == nil && claims.LinkTrace == nil {
				continue
			}
			claims.Where = name
			claims.Causes = append(claims.Causes, "The links may have been smeared or replaced, and the metadata kept.")
			all = append(all, claims)
		}
	}
	if len(all) == 0 {
		return format.Claims{}
	}
	all[0].Others = all[1:]
	return all[0]
}

// claimFrames returns the frames since the previous payload. Those that follow,
// and the file's own XML, count only where no other record could be meant.
func (r *Record) claimFrames() (frames []disk.Span) {
	master, binary, alone := r.file.Master(), int(r.group.Binary), r.file.NumRecords() == 1
	first, end := binary, binary
	for first > max(0, binary-maxClaimFrames) && master.Role(first-1) != RoleBinary {
		first--
	}
	if alone {
		end = min(master.NumFrames(), binary+maxClaimFrames)
	}
	var general []disk.Span
	for n := first; n < end; n++ {
		switch frame := master.Frame(n); {
		case claimReaders[strings.TrimPrefix(frame.Type, DIMEPrefix)] == nil:
		case master.Role(n) != RoleFileXML:
			frames = append(frames, frame)
		case alone:
			general = append(general, frame)
		}
	}
	return append(frames, general...)
}

// taggedClaims reads two XML tags. Grid writes 0 in both when it has measured nothing.
func taggedClaims(text []byte, plaquetteTag, traceTag string) []format.Claims {
	plaquette, _ := scidac.Lookup(text, plaquetteTag)
	trace, _ := scidac.Lookup(text, traceTag)
	claims := format.Claims{Plaquette: nersc.ParseClaim(plaquette), LinkTrace: nersc.ParseClaim(trace)}
	isBlank := func(claim *float64) bool { return claim == nil || *claim == 0 }
	if isBlank(claims.Plaquette) && isBlank(claims.LinkTrace) {
		return nil
	}
	return []format.Claims{claims}
}

// userClaims reads USQCD's usqcdInfo, the .info lines that MILC puts in it, and
// what Chroma keeps of a NERSC header. A tag of the same name elsewhere is the user's own.
func userClaims(text []byte) (all []format.Claims) {
	if _, isUSQCD := scidac.Lookup(text, "usqcdInfo"); isUSQCD {
		all = taggedClaims(text, "plaq", "linktr")
	}
	if _, rest, found := bytes.Cut(text, []byte("<NERSC>")); found {
		header, _, _ := bytes.Cut(rest, []byte("</NERSC>"))
		all = append(all, taggedClaims(header, "w_plaq", "link")...)
	}
	if _, rest, found := bytes.Cut(text, []byte("<info>")); found {
		lines, _, _ := bytes.Cut(rest, []byte("</info>"))
		all = append(all, infoClaims(milc.ParseInfo([]byte(html.UnescapeString(string(lines))))))
	}
	return all
}

func infoClaims(info milc.Info) format.Claims {
	return format.Claims{Plaquette: info.Plaquette(), LinkTrace: info.LinkTrace()}
}

// carriedClaims reads the header of the NERSC, MILC or openQCD file that the links were
// copied from. Otherwise a conversion would make a wrong plaquette pass every test.
func carriedClaims(text []byte) format.Claims {
	info, header := headerxml.MILCInfo(text), nersc.Header{Entries: headerxml.NERSCEntries(text)}
	switch {
	case info != nil:
		return infoClaims(info)
	case header.Entries != nil:
		return format.Claims{
			Plaquette: nersc.ParseClaim(header.Value("PLAQUETTE")), LinkTrace: nersc.ParseClaim(header.Value("LINK_TRACE")),
			Causes: []string{"The claim is that of a NERSC file. If that left out a row, it lost links that were not in SU(N), such as smeared ones."},
		}
	default:
		return format.Claims{
			Plaquette: nersc.ParseClaim(headerxml.OpenQCDPlaquette(text)),
			Causes:    []string{"The claim is that of an openQCD file, which with Schrödinger-functional or open-SF boundaries counts links that it does not store."},
		}
	}
}

// Newer tmLQCD writes the same as XML.
var xlfPlaquette = regexp.MustCompile(`(?i)(?:(?:^|[\n,])\s*plaquette\s*=|<plaquette>)\s*([^\s,<]+)`)

func xlfClaims(text []byte) []format.Claims {
	found := xlfPlaquette.FindSubmatch(text)
	if found == nil {
		return nil
	}
	return []format.Claims{{Plaquette: nersc.ParseClaim(string(found[1]))}}
}

func bqcdClaims(text []byte) []format.Claims {
	return []format.Claims{{Plaquette: nersc.ParseClaim(string(text)), Causes: []string{"BQCD may normalise its plaquette in another way."}}}
}
