package qio

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

// claimReaders has the frames in which programs keep a plaquette, and how each spells it.
var claimReaders = map[string]func(text []byte) format.Claims{
	"grid-format":    gridClaims,
	"xlf-info":       xlfClaims,
	"bqcd-plaquette": bqcdClaims,
	TypeRecordXML:    userClaims,
	TypeFileXML:      userClaims,
}

// maxClaimFrames is how far from its payload a record's claims are sought.
const maxClaimFrames = 64

// Claims implements format.Record. They mean something only for a gauge field:
// a propagator's xlf-info repeats that of the links that it was computed on.
func (r *Record) Claims() (all format.Claims) {
	for _, frame := range r.claimFrames() {
		name := strings.TrimPrefix(frame.Type, DIMEPrefix)
		found := claimReaders[name](frame.Text())
		for _, c := range found.List {
			c.Where, c.Causes = name, append(c.Causes, "The links may have been smeared or replaced, and the metadata kept.")
			all.Add(c)
		}
		all.GParity, all.Trajectory = cmp.Or(all.GParity, found.GParity), cmp.Or(all.Trajectory, found.Trajectory)
	}
	return all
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

func taggedClaim(text []byte, plaquetteTag, traceTag string) format.Claim {
	plaquette, _ := scidac.Lookup(text, plaquetteTag)
	trace, _ := scidac.Lookup(text, traceTag)
	return format.Claim{Plaquette: nersc.ParseClaim(plaquette), LinkTrace: nersc.ParseClaim(trace)}
}

func gridClaims(text []byte) (claims format.Claims) {
	claims.Add(taggedClaim(text, "plaquette", "link_trace"))
	number, _ := scidac.Lookup(text, "sequence_number")
	claims.Trajectory, _ = strconv.ParseInt(number, 10, 63)
	return claims
}

// userClaims reads a header that came with the links from another format, USQCD's usqcdInfo, the .info
// lines that MILC puts in it, and what Chroma keeps of a NERSC header. A tag of the same name elsewhere is the user's own.
func userClaims(text []byte) format.Claims {
	claims := headerxml.ClaimsIn(text)
	if _, isUSQCD := scidac.Lookup(text, "usqcdInfo"); isUSQCD {
		claims.Add(taggedClaim(text, "plaq", "linktr"))
	}
	if _, rest, found := bytes.Cut(text, []byte("<NERSC>")); found {
		header, _, _ := bytes.Cut(rest, []byte("</NERSC>"))
		claims.Add(taggedClaim(header, "w_plaq", "link"))
	}
	if _, rest, found := bytes.Cut(text, []byte("<info>")); found {
		lines, _, _ := bytes.Cut(rest, []byte("</info>"))
		info := milc.ParseInfo([]byte(html.UnescapeString(string(lines))))
		claims.Add(format.Claim{Plaquette: info.Plaquette(), LinkTrace: info.LinkTrace()})
	}
	return claims
}

// Newer tmLQCD writes the same as XML.
var (
	xlfPlaquette  = regexp.MustCompile(`(?i)(?:(?:^|[\n,])\s*plaquette\s*=|<plaquette>)\s*([^\s,<]+)`)
	xlfTrajectory = regexp.MustCompile(`(?i)(?:trajectory nr\s*=|<trajectory>)\s*(\d+)`)
)

func xlfClaims(text []byte) (claims format.Claims) {
	if found := xlfPlaquette.FindSubmatch(text); found != nil {
		claims.Add(format.Claim{Plaquette: nersc.ParseClaim(string(found[1]))})
	}
	if found := xlfTrajectory.FindSubmatch(text); found != nil {
		claims.Trajectory, _ = strconv.ParseInt(string(found[1]), 10, 63)
	}
	return claims
}

func bqcdClaims(text []byte) (claims format.Claims) {
	claims.Add(format.Claim{Plaquette: nersc.ParseClaim(string(text)), Causes: []string{"BQCD may normalise its plaquette in another way."}})
	return claims
}
