package tree

import (
	"fmt"
	"hash/fnv"
	"time"

	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A clock gives files their modification times.
//
// rsync takes two files of one size and one second for the same, and most payloads
// have one size. So each record has a second of its own, and so has each write.
// To tell apart views, and files that were made in one second, all these times lag
// by an amount that depends on both. It is the same at each mount of an unchanged file.
type clock struct {
	first, latest time.Time
	lag           time.Duration
}

const (
	// lagSeconds makes a coincidence rare, and yet no copy looks old enough for a scratch disk's purge.
	lagSeconds = 1 << 17
	// maxSummed is how many records' checksums go into the lag.
	maxSummed = 256
)

func newClock(path string, file *store.File, options Options, modified time.Time) clock {
	hash := fnv.New64a()
	options.Read.CacheDir = "" // it changes no payload
	fmt.Fprint(hash, path, options.View, options.Read, modified.UnixNano(), file.NumRecords())
	// Lustre's times are whole seconds, in which a file may be written twice.
	for n := range min(file.NumRecords(), maxSummed) {
		r := file.Record(n)
		fmt.Fprint(hash, r.Checksum)
		if !r.HasChecksum {
			header, _ := r.XML() // the other formats have their sums there
			hash.Write(header)
		}
	}
	lag := time.Duration(hash.Sum64()>>16%lagSeconds) * time.Second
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
