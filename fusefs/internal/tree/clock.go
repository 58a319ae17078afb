package tree

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A clock gives files their modification times.
//
// rsync takes two files of one size and one second for the same, and most payloads
// have one size. So each record has a second of its own, and so has each write.
// All these times lag behind the file's. Most of the lag tells apart files and views, and
// outlasts edits, so that rsync -u finds an edited record newer. A little tells apart versions.
type clock struct {
	first, latest time.Time
	lag           time.Duration
}

const (
	// These seconds make a coincidence rare, and yet no copy looks old enough for a scratch disk's purge.
	maxViewLag, maxVersionLag = 1 << 17, 3600
	// maxSummed is how many records' checksums go into the lag.
	maxSummed = 256
)

func newClock(path string, file *store.File, options Options, modified time.Time) clock {
	hash := sha256.New()
	lagBelow := func(seconds uint64) time.Duration {
		return time.Duration(binary.BigEndian.Uint64(hash.Sum(nil))%seconds) * time.Second
	}
	options.Read.CacheDir = "" // it changes no payload
	fmt.Fprint(hash, path, options.View, options.Read)
	lag := lagBelow(maxViewLag)
	fmt.Fprint(hash, modified.UnixNano(), file.NumRecords())
	// Lustre's times are whole seconds, in which a file may be written twice.
	for n := range min(file.NumRecords(), maxSummed) {
		r := file.Record(n)
		fmt.Fprint(hash, r.Checksum)
		if !r.HasChecksum {
			header, _ := r.XML() // the other formats have their sums there
			hash.Write(header)
		}
	}
	lag += lagBelow(maxVersionLag)
	latest := modified.Truncate(time.Second).Add(-lag)
	return clock{first: latest.Add(-time.Duration(file.NumRecords()) * time.Second), latest: latest, lag: lag}
}

// original returns the time of a record that was there from the start.
func (c *clock) original(n int) time.Time { return c.first.Add(time.Duration(n) * time.Second) }

// tick returns a time for new contents, which is later than all before it.
func (c *clock) tick() time.Time {
	c.latest = c.latest.Add(time.Second)
	if now := time.Now().Truncate(time.Second).Add(-c.lag); now.After(c.latest) {
		c.latest = now
	}
	return c.latest
}

func modifiedAt(file *store.File) time.Time {
	if modified := survey.Modified(file.Paths()[0]); !modified.IsZero() {
		return modified
	}
	return time.Now()
}
