package tree

import (
	"fmt"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/lattice"
)

// A plan is what committing a complete record directory takes.
type plan struct {
	*parsedBinX
	newPayload bool
	checksum   *lattice.Checksum
	unwritten  string // gaps that are zeros only if the checksum says so
}

// A hitch is why a record directory does not commit.
type hitch struct {
	reason string
	errno  syscall.Errno // 0 if it only has to wait
	file   string        // the one file that is wrong in itself, if there is one
	cause  error
}

func waiting(format string, args ...any) *hitch { return &hitch{reason: fmt.Sprintf(format, args...)} }

// blames reports whether the close of a file should fail for this hitch.
func (h *hitch) blames(d *recordDir, closed string) bool {
	payload := d.draftOf(namePayload)
	switch {
	case h.file != "":
		return closed == h.file
	case h.errno == syscall.EINVAL:
		// A payload that has been refused once does not count against the binx.xml of the next copy.
		return payload.whole && (closed == namePayload || closed == nameBinX && d.round.has(namePayload) && !d.round.concluded)
	default:
		return d.round.has(namePayload) || payload != nil && d.round.files == setOf(nameChecksum)
	}
}

// plan applies the rule for a complete directory. Faults come before absences, so that a writer hears of them early.
func (d *recordDir) plan() (*plan, *hitch) {
	binx, checksum, payload := d.file(nameBinX), d.file(nameChecksum), d.file(namePayload)
	p, faults := new(plan), []*hitch{}
	if binx != nil && binx.obstacle() == "" {
		if p.parsedBinX = binx.parseBinX(); p.err != nil {
			faults = append(faults, &hitch{reason: "binx.xml: " + p.err.Error(), errno: syscall.EINVAL, file: nameBinX})
		} else if payload != nil && payload.draft != nil && payload.obstacle() == "" && payload.draft.size != p.description.Size() {
			faults = append(faults, &hitch{errno: syscall.EINVAL, reason: fmt.Sprintf(
				"expected a payload of %d bytes, as binx.xml describes, found %d", p.description.Size(), payload.draft.size)})
		}
	}
	if checksum != nil && checksum.obstacle() == "" {
		var err error
		if p.checksum, err = parseChecksum(checksum); err != nil {
			faults = append(faults, &hitch{reason: "checksum: " + err.Error(), errno: syscall.EINVAL, file: nameChecksum})
		}
	}
	if len(faults) > 0 {
		return nil, d.pick(faults)
	}
	if hitch := d.checkPresence(); hitch != nil {
		return nil, hitch
	}
	if p.newPayload = payload.draft != nil; p.newPayload {
		return p, p.checkGaps(payload.draft)
	}
	return p, d.checkAgainstStored(p)
}

// pick prefers the fault of the file that came last.
func (d *recordDir) pick(faults []*hitch) *hitch {
	if last := faults[len(faults)-1]; last.file == d.round.last {
		return last
	}
	return faults[0]
}

func (d *recordDir) checkPresence() *hitch {
	var missing []string
	for _, name := range []string{nameBinX, nameChecksum, namePayload, nameXML} {
		if f := d.file(name); f == nil && name != nameChecksum {
			missing = append(missing, name)
		} else if f != nil && f.obstacle() != "" {
			return waiting("%s", f.obstacle())
		}
	}
	switch {
	case len(missing) == 0:
		return nil
	case d.isStored():
		return waiting("waits for %s, or for rmdir to remove the record", strings.Join(missing, " and "))
	default:
		return waiting("waits for %s", strings.Join(missing, " and "))
	}
}

// firstGap describes the first bytes that nobody wrote, or returns "" if there are none to wait for.
func (d *draft) firstGap() string {
	if d.written.Contains(0, d.size) || d.gaps.zeros && d.underSize == 0 {
		return ""
	}
	var from int64
	if start, end, found := d.written.Next(0); found && start == 0 {
		from = end
	}
	to, _, found := d.written.Next(from)
	if !found {
		to = d.size
	}
	return fmt.Sprintf("waits for every byte to be written; the first gap is from byte %d to %d", from, to)
}

func (p *plan) checkGaps(payload *draft) *hitch {
	if gap := payload.firstGap(); gap != "" {
		if p.unwritten = "payload " + gap; p.checksum == nil || payload.underSize > 0 {
			return waiting("%s", p.unwritten)
		}
	}
	return nil
}

// checkAgainstStored judges a new binx.xml or checksum beside a payload that is already committed.
func (d *recordDir) checkAgainstStored(p *plan) *hitch {
	stored := d.stored()
	if !sameMeaning(p.description, p.view, stored.Description, d.view) {
		if p.newPayload = true; !d.undescribed || p.description.Size() != stored.Size() {
			return waiting("waits for a new payload, as binx.xml no longer describes the stored one")
		}
		return nil
	}
	if sum, _ := stored.Checksum(); p.checksum != nil && *p.checksum != sum {
		return &hitch{errno: syscall.EBADMSG, reason: fmt.Sprintf(
			"waits for a new payload, as the written checksum %s is not the stored payload's %s", p.checksum, sum)}
	}
	return nil
}
