package records

import "github.com/qiofs/qiofs/records/errs"

// Errors to test for with errors.Is. The message of the error at hand has the details.
var (
	// ErrNotQIO means that a file is in none of the known formats.
	ErrNotQIO = errs.ErrNotQIO
	// ErrUnsupported means that a lattice file may be sound, but is of a kind that cannot be read.
	ErrUnsupported = errs.ErrUnsupported
	// ErrDamaged means that stored data is wrong or missing.
	ErrDamaged = errs.ErrDamaged
	// ErrChecksum means that data does not match the checksum that came with it.
	ErrChecksum = errs.ErrChecksum
	// ErrChanged means that another program altered a file while it was open.
	ErrChanged = errs.ErrChanged
	// ErrInvalid means that an argument does not fit the file or the record.
	ErrInvalid = errs.ErrInvalid
	// ErrLocked means that another writer has the file.
	ErrLocked = errs.ErrLocked
)
