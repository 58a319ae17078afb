// Package errs holds the classes of error that all parts of records share.
// Package records exports and documents them.
package errs

import (
	"errors"
	"fmt"
)

// The classes that package records exports.
var (
	ErrNotQIO   = errors.New("not a QIO file")
	ErrDamaged  = errors.New("damaged")
	ErrChecksum = errors.New("wrong checksum")
	ErrChanged  = errors.New("the file changed while it was open")
	ErrInvalid  = errors.New("invalid")
	ErrLocked   = errors.New("another writer holds the lock")
)

var (
	// ErrAbsent is the class of a path in a file's tree whose record the file does not have.
	ErrAbsent = errors.New("no such record")
	// ErrUnsupported is the class of lattice files that are known, and may be sound, but cannot be read.
	ErrUnsupported error = classed{errors.ErrUnsupported, errors.New("not supported")}
)

// A classed error belongs to a class without repeating its words.
type classed struct{ class, cause error }

func (e classed) Error() string   { return e.cause.Error() }
func (e classed) Unwrap() []error { return []error{e.class, e.cause} }

// Invalidf says that an argument does not fit the file or the record.
func Invalidf(format string, args ...any) error {
	return classed{ErrInvalid, fmt.Errorf(format, args...)}
}

// Damagedf says that stored data is wrong or missing.
func Damagedf(format string, args ...any) error {
	return classed{ErrDamaged, fmt.Errorf(format, args...)}
}

// NotLatticef says, in its own words, that something is no lattice file. Its class is ErrNotQIO.
func NotLatticef(format string, args ...any) error {
	return classed{ErrNotQIO, fmt.Errorf(format, args...)}
}

// Unsupportedf says that a file is of a kind that cannot be read.
func Unsupportedf(format string, args ...any) error {
	return classed{ErrUnsupported, fmt.Errorf(format, args...)}
}

// Absentf says that a file has no record of some number.
func Absentf(format string, args ...any) error {
	return classed{ErrAbsent, fmt.Errorf(format, args...)}
}

// NoRecord says that a file of count records has none numbered n.
func NoRecord(n, count int) error {
	switch count {
	case 0:
		return Invalidf("there is no record %d, as there are no records", n)
	case 1:
		return Invalidf("there is no record %d, as there is only 1 record, numbered 0", n)
	}
	return Invalidf("there is no record %d, as there are only %d records, numbered from 0", n, count)
}
