package disk

import (
	"errors"
	"path/filepath"
)

// A Transaction changes a file, or the volumes of a set, wholly or not at all. A
// [Publication] makes whole files, and an [Append] adds to the end of ones that exist.
//
// It holds no descriptor between calls, so a set may have more volumes than a process may open.
type Transaction interface {
	// Reserve makes room that readers do not see.
	Reserve() error
	// Open gives a volume, to be filled by ranges and in any order. Close it before
	// Seal, and heed the error: a network file system reports failed writes there.
	Open(volume int) (File, error)
	// Seal syncs what was written and then makes all of it count at once. When it
	// returns nil, the change survives a loss of power. After an error, call Abandon.
	Seal() error
	// Abandon gives up a transaction that was not sealed, and frees its room.
	Abandon() error
}

// Fill opens a volume, calls fill and closes it again.
func Fill(t Transaction, volume int, fill func(File) error) error {
	file, err := t.Open(volume)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// Change opens a file that exists, calls edit, syncs the file and closes it.
func Change(path string, edit func(File) error) error {
	file, err := systemOf(path).Open(path, 0, 0)
	if err != nil {
		return err
	}
	if err = edit(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func nothing(File) error { return nil }

// Settle waits until a file and its name would survive a loss of power. Its last
// writer may have been killed before it could.
func Settle(path string) error {
	if err := Change(path, nothing); err != nil {
		return err
	}
	return systemOf(path).SyncDir(filepath.Dir(path))
}
