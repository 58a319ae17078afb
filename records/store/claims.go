package store

import "github.com/qiofs/qiofs/records/internal/format"

// Claims returns what the file says that the record's writer measured.
func (r *Record) Claims() (claims format.Claims, err error) {
	err = r.file.Watch().Access(func() error { claims = format.ClaimsOf(r.indexed); return nil })
	return claims, err
}

// Trajectory returns the number that the file's header gives the configuration.
func (r *Record) Trajectory() (number int64, stated bool) {
	claims, err := r.Claims()
	return claims.Trajectory, err == nil && claims.Trajectory > 0
}

// ChecksumText returns the stored checksum in hexadecimal, as its format spells it, or "" if there is none.
func (r *Record) ChecksumText() string {
	h := r.indexed.Heading()
	if h.HasChecksum {
		return h.Checksum.String()
	}
	return h.OwnChecksum
}
