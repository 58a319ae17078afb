package ingest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// recordByReceipt finds the record of a job that release 2 sealed, so that a rerun does not store it again.
// Those records name no job. Instead a hidden file, or else an attribute, lists the last 16 jobs.
func (p placed) recordByReceipt(master *write.Glance, name string) *write.Found {
	text, err := os.ReadFile(disk.Sibling(p.master, ".jobs"))
	if err != nil {
		text = make([]byte, 4096)
		n, _ := unix.Getxattr(p.master, "user.qiofs.jobs", text)
		text = text[:max(n, 0)]
	}
	var receipts []struct {
		Job, Date string
		Sum       lattice.Checksum
	}
	_ = json.Unmarshal(text, &receipts) // mostly there are none
	for _, receipt := range receipts {
		if receipt.Job == fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) {
			return master.Find(func(r write.Found) bool { return r.Date == receipt.Date && r.Sum() == receipt.Sum })
		}
	}
	return nil
}
