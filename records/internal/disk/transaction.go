package disk

import (
	"errors"
	"path/filepath"
)

// A Transaction changes a file, or the volumes of a set, wholly or not at all.
//
// Reserve makes room that readers do not see. Open gives a volume, to be filled
// by ranges and in any order. Seal makes all of it count at once, and Abandon
// gives it up. [Create] and [Replace] reserve files under temporary names, and
// [Append] reserves the tail of a file that exists.
//
// It holds no descriptor between calls, so a set may have more volumes than a process may open.
type Transaction struct {
	// paths are where the volumes are written, the master first.
	paths     []string
	procedure procedure
}

// A procedure is the steps in which the kinds of transaction differ.
type procedure interface {
	reserve(paths []string) error
	open(paths []string, volume int) (File, error)
	seal(paths []string) error
	abandon(paths []string) error
}

// Reserve makes the room.
func (t *Transaction) Reserve() error { return t.procedure.reserve(t.paths) }

// Path returns the file in which a volume is being written.
func (t *Transaction) Path(volume int) string { return t.paths[volume] }

// Open opens a volume for filling. Close it before Seal, and heed the error: a
// network file system reports failed writes there.
func (t *Transaction) Open(volume int) (File, error) { return t.procedure.open(t.paths, volume) }

// Fill opens a volume, calls fill and closes it again.
func (t *Transaction) Fill(volume int, fill func(File) error) error {
	file, err := t.Open(volume)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// Seal syncs what was written and then makes it count. When it returns nil, the
// change survives a loss of power. After an error, call Abandon.
func (t *Transaction) Seal() error { return t.procedure.seal(t.paths) }

// Abandon gives up a transaction that was not sealed, and frees its room.
func (t *Transaction) Abandon() error { return t.procedure.abandon(t.paths) }

// Run reserves, calls fill and seals. If a step fails, it abandons.
func (t *Transaction) Run(fill func() error) error {
	for _, step := range []func() error{t.Reserve, fill, t.Seal} {
		if err := step(); err != nil {
			return errors.Join(err, t.Abandon())
		}
	}
	return nil
}

// Change opens a file that exists, calls edit, syncs the file and closes it.
func Change(path string, edit func(File) error) error {
	file, err := systemOf(path).Open(path, 0, 0)
	if err != nil {
		return err
	}
	return finish(file, edit(file))
}

// finish syncs a file unless there is already an error, and closes it.
func finish(file File, err error) error {
	if err == nil {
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
