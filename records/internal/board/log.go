package board

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"time"
)

// cacheLife is longer than NFS remembers by default that a name was absent.
const cacheLife = 90 * time.Second

// A Log is a list of entries of type E, stored as JSON in the files NAME.0,
// NAME.1 and so on. Entries are never changed or removed, and there are no gaps.
// Where there are no hard links, each is a directory that holds such a file.
type Log[E any] struct {
	Board Board
	Name  string
}

func (l Log[E]) path(n int) string {
	return filepath.Join(string(l.Board), fmt.Sprintf("%s.%d", l.Name, n))
}

// Len returns the number of entries that this host can see, given that there
// are at least known. There may be more: only adding one can tell.
func (l Log[E]) Len(known int) int {
	absent := func(n int) bool {
		_, err := os.Lstat(l.path(n))
		return err != nil
	}
	step := 1
	for !absent(known + step - 1) {
		known, step = known+step, 2*step
	}
	return known + sort.Search(step-1, func(i int) bool { return absent(known + i) })
}

// Count is Len for a reader that adds nothing. It asks the file server about the end.
func (l Log[E]) Count() int {
	for length := l.Len(0); ; {
		Reveal(l.path(length))
		more := l.Len(length)
		if more == length {
			return length
		}
		length = more
	}
}

// Peek returns entry n, or ErrGone if this host does not see it.
func (l Log[E]) Peek(n int) (entry E, err error) {
	text, err := readEntry(l.path(n))
	if isAbsent(err) { // a search for the end may have looked too early
		Reveal(l.path(n))
		text, err = readEntry(l.path(n))
	}
	if err != nil {
		return entry, orGone(err)
	}
	if err := json.Unmarshal(text, &entry); err != nil {
		return entry, fmt.Errorf("%s is damaged: %w", l.path(n), err)
	}
	return entry, nil
}

// Read returns entry n, which is known to exist. It waits for a host that still remembers otherwise.
func (l Log[E]) Read(m *Member, n int) (E, error) {
	deadline := time.Now().Add(cacheLife)
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		entry, err := l.Peek(n)
		if !errors.Is(err, ErrGone) {
			return entry, err
		}
		if err := m.Check(); err != nil {
			return entry, err
		}
		if time.Now().After(deadline) {
			return entry, fmt.Errorf("%s: %w", l.path(n), fs.ErrNotExist)
		}
		time.Sleep(pause)
	}
}

// Last returns the length of the log as Len does, and its last entry, or the zero E.
func (l Log[E]) Last(m *Member, known int) (length int, last E, err error) {
	length = l.Len(known)
	if length > 0 {
		last, err = l.Read(m, length-1)
	}
	return length, last, err
}

// Add makes entry number n, and reports false if another member was first.
func (l Log[E]) Add(m *Member, n int, entry E) (bool, error) {
	d, err := m.prepare(entry)
	if err != nil {
		return false, err
	}
	return d.publish(l.path(n))
}

// Append adds an entry after all others, and returns its number.
func (l Log[E]) Append(m *Member, entry E) (int, error) {
	d, err := m.prepare(entry)
	if err != nil {
		return 0, err
	}
	for n := l.Len(0); ; n = l.Len(n + 1) {
		added, err := d.publish(l.path(n))
		if added || err != nil {
			return n, err
		}
	}
}
