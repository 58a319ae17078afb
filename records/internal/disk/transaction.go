package disk

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// A Transaction changes a file, or the volumes of a set, wholly or not at all.
//
// Reserve makes room that readers do not see. Open gives a volume, to be filled
// by ranges and in any order. Seal makes all of it count at once, and Abandon
// gives it up. [Create] and [Replace] reserve files under temporary names, and
// [Append] reserves the tail of a file that exists.
//
// It holds no descriptor between calls, so a set may have more volumes than a
// process may open, and other processes can [Join] it.
type Transaction struct {
	// paths are where the volumes are written, the master first.
	paths []string
	// One of these says how the transaction ends.
	appending  *appending
	publishing *publishing
}

// A procedure is the steps in which the kinds of transaction differ.
type procedure interface {
	reserve(paths []string) error
	open(paths []string, volume int) (File, error)
	seal(paths []string) error
	abandon(paths []string) error
}

func (t *Transaction) procedure() procedure {
	if t.appending != nil {
		return t.appending
	}
	return t.publishing
}

// Reserve makes the room. One process calls it, before any calls Open.
func (t *Transaction) Reserve() error { return t.procedure().reserve(t.paths) }

// Path returns the file in which a volume is being written.
func (t *Transaction) Path(volume int) string { return t.paths[volume] }

// Open opens a volume for filling. Close it before Seal, and heed the error: a
// network file system reports failed writes there. A process that joined syncs first.
func (t *Transaction) Open(volume int) (File, error) { return t.procedure().open(t.paths, volume) }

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
func (t *Transaction) Seal() error { return t.procedure().seal(t.paths) }

// Abandon gives up a transaction that was not sealed, and frees its room.
func (t *Transaction) Abandon() error { return t.procedure().abandon(t.paths) }

// Run reserves, calls fill and seals. If a step fails, it abandons.
func (t *Transaction) Run(fill func() error) error {
	for _, step := range []func() error{t.Reserve, fill, t.Seal} {
		if err := step(); err != nil {
			return errors.Join(err, t.Abandon())
		}
	}
	return nil
}

// A savedTransaction is what a name spells.
type savedTransaction struct {
	Paths      []string
	Appending  *appending
	Publishing *publishing
}

// moved returns a copy in which each path has gone through move.
func (s savedTransaction) moved(move func(string) string) savedTransaction {
	all := func(paths []string) []string {
		paths = slices.Clone(paths)
		for i, path := range paths {
			paths[i] = move(path)
		}
		return paths
	}
	s.Paths = all(s.Paths)
	if p := s.Publishing; p != nil {
		s.Publishing = &publishing{Finals: all(p.Finals), Stale: all(p.Stale), Replaces: p.Replaces}
	}
	return s
}

// Name returns a line of text by which another process can join. Its paths are
// relative to the master's directory, which another host may have mounted elsewhere.
func (t *Transaction) Name() string {
	saved := savedTransaction{t.paths, t.appending, t.publishing}.moved(func(path string) string {
		relative, _ := filepath.Rel(filepath.Dir(t.paths[0]), path) // all were made from one name
		return relative
	})
	var name bytes.Buffer
	_ = gob.NewEncoder(&name).Encode(saved) // plain data into memory
	return base64.StdEncoding.EncodeToString(name.Bytes())
}

// Join returns the transaction of that name, whose master lies in dir.
func Join(dir, name string) (*Transaction, error) {
	var saved savedTransaction
	data, err := base64.StdEncoding.DecodeString(name)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&saved)
	}
	if err != nil || !saved.whole() {
		return nil, fmt.Errorf("%.40q is not the name of a transaction", name)
	}
	saved = saved.moved(func(path string) string { return filepath.Join(dir, path) })
	return &Transaction{saved.Paths, saved.Appending, saved.Publishing}, nil
}

func (s savedTransaction) whole() bool {
	if s.Appending != nil {
		return len(s.Paths) > 0 && len(s.Appending.Tails) == len(s.Paths)
	}
	return len(s.Paths) > 0 && s.Publishing != nil && len(s.Publishing.Finals) == len(s.Paths)
}

// change opens a file that exists, calls edit, syncs the file and closes it.
func change(path string, edit func(File) error) error {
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
	if err := change(path, nothing); err != nil {
		return err
	}
	return systemOf(path).SyncDir(filepath.Dir(path))
}
