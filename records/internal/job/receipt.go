package job

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// A Receipt says which record a job sealed. It counts only while the file has that record.
//
// The record itself cannot name its job, as it must equal one that a single process
// wrote. So receipts are kept in an extended attribute of the master, or in a hidden
// file beside it where there are no attributes, as on NFS before version 4.2.
type Receipt struct {
	Job      string           `json:"job"` // a hash of its name
	Plan     string           `json:"plan"`
	Date     string           `json:"date"`
	Checksum lattice.Checksum `json:"sum"`
}

const (
	receiptAttribute = "user.qiofs.jobs"
	receiptSuffix    = ".jobs"
	// All attributes of a file must fit in 4 KiB on ext4, and a receipt takes 130 bytes.
	maxReceipts = 16
)

func (j *Job) nameHash() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(j.Name))) }

// parseReceipts takes text that cannot be read for none: receipts only guard against a repetition.
func parseReceipts(text []byte) (receipts []Receipt) {
	if json.Unmarshal(text, &receipts) != nil {
		return nil
	}
	return receipts
}

// receipts returns the newest first.
func (j *Job) receipts() []Receipt {
	beside := disk.Sibling(j.Master, receiptSuffix)
	board.Reveal(j.Master)
	board.Reveal(beside)
	disk.Refresh(j.Master)
	disk.Refresh(beside)
	// The file is the newer if there are both: see leaveReceipt.
	if text, err := os.ReadFile(beside); err == nil {
		return parseReceipts(text)
	}
	text := make([]byte, 4096)
	n, err := unix.Getxattr(j.Master, receiptAttribute, text)
	if err != nil {
		return nil
	}
	return parseReceipts(text[:n])
}

func (s *session) leaveReceipt(sum lattice.Checksum) error {
	others := slices.DeleteFunc(s.receipts(), func(r Receipt) bool { return r.Job == s.nameHash() })
	all := append([]Receipt{{s.nameHash(), s.plan.ID, s.plan.Description.Date, sum}}, others[:min(len(others), maxReceipts-1)]...)
	text, err := json.Marshal(all)
	if err != nil {
		return err
	}
	beside := disk.Sibling(s.Master, receiptSuffix)
	board.BeforeChange()
	if !disk.Exists(beside) && unix.Setxattr(s.Master, receiptAttribute, text, 0) == nil {
		return nil // the seal syncs the master
	}
	return disk.Overwrite(beside, func(file disk.File) error {
		_, err := file.WriteAt(text, 0)
		return err
	})
}

// findReceipt returns the receipt of the last job of this name.
func (j *Job) findReceipt() (Receipt, bool) {
	receipts := j.receipts()
	i := slices.IndexFunc(receipts, func(r Receipt) bool { return r.Job == j.nameHash() })
	if i < 0 || !disk.Exists(j.Master) {
		return Receipt{}, false
	}
	return receipts[i], true
}

// checkNotSealed returns a SealedError if the file has a record from a job of this name.
func (j *Job) checkNotSealed() error {
	receipt, found := j.findReceipt()
	if !found {
		return nil
	}
	has, err := j.File.Has(receipt)
	if has {
		return SealedError{receipt}
	}
	return err
}

// ownReceipt reports whether this very job has been sealed.
func (s *session) ownReceipt() (receipt Receipt, sealed bool, err error) {
	receipt, found := s.findReceipt()
	if !found || receipt.Plan != s.plan.ID {
		return receipt, false, nil
	}
	sealed, err = s.File.Has(receipt)
	return receipt, sealed, err
}
