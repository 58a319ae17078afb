package store

import "github.com/qiofs/qiofs/records/chain"

// Number returns a configuration's number: from its header, or else from its name.
// Among many files prefer survey.Plan, since their names explain each other.
func (f *File) Number() (number int64, known bool) {
	if found := chain.ByName([]string{f.Name()})[0].Given(f.StatedNumber()).Number; found != nil {
		return *found, true
	}
	return 0, false
}

// StatedNumber returns the number in a header, or nil. Only the first records are asked, as there may be a million.
func (f *File) StatedNumber() *int64 {
	const asked = 4
	for n := range min(f.NumRecords(), asked) {
		if number, stated := f.Record(n).Trajectory(); stated {
			return &number
		}
	}
	return nil
}

// Trajectory returns the number that the file's header gives the configuration.
func (r *Record) Trajectory() (number int64, stated bool) {
	claims, err := r.Claims()
	return claims.Trajectory, err == nil && claims.Trajectory > 0
}
