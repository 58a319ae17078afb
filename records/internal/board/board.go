// Package board lets processes on several hosts agree through one directory of
// a shared file system, although any of them may die at any moment.
//
// It trusts only what NFS and Lustre promise. Making a directory or a hard link
// is atomic, and fails if the name is taken. A file that was closed is whole for
// whoever opens it next. It never trusts a lock or a listing, and it takes "no
// such file" as a guess, since a host remembers that answer for a while.
//
// Everything is built on the [Log]: numbered entries that never change, each
// added by a link. To add entry n is to prove that entry n-1 was the last. A
// [Turn] is a lock made from a log, which passes on when its holder dies.
//
// A process takes part as a [Member], with a directory of its own on the board,
// in which it writes each entry before linking it. Once that directory is gone
// the member can add nothing more, not even to a later board of the same name.
// A member that was given up for dead may be only slow, so it changes other files
// only within [Member.Guard], which [Member.Expel] waits for and then shuts.
package board

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// ErrGone means that the board was removed, or that the member was expelled from it.
var ErrGone = errors.New("no longer on the board")

// BeforeChange is called before each change to a board. Tests replace it, to die there.
var BeforeChange = func() {}

// A Board is the path of a directory. Reading one needs no Member, and no right to write.
type Board string

// A Member is one process's presence on a board. Goroutines may share one.
type Member struct {
	Board
	// ID is unique among all processes of all hosts.
	ID string

	mu     sync.Mutex
	guests int // the calls of Guard in progress
}

const presenceFile = "present"

// Join adds a member to a board, whose directory must exist.
func (b Board) Join() (*Member, error) {
	m := &Member{Board: b, ID: rand.Text()}
	BeforeChange()
	if err := os.Mkdir(m.own(""), 0o777); err != nil {
		return nil, orGone(err)
	}
	self, err := json.Marshal(thisProcess())
	if err != nil {
		return nil, err
	}
	return m, m.writeOwn(presenceFile, self, false)
}

// Check returns ErrGone if the member has lost its place. It opens a file,
// because a host may answer a mere stat from its cache.
func (m *Member) Check() error {
	file, err := os.Open(m.own(presenceFile))
	if err != nil {
		return orGone(err)
	}
	return file.Close()
}

func (b Board) memberPath(id, name string) string {
	return filepath.Join(string(b), "member."+id, name)
}

func (m *Member) own(name string) string { return m.memberPath(m.ID, name) }

// writeOwn makes or overwrites a file in the member's directory. It never
// truncates, so that a reader does not catch the file empty.
func (m *Member) writeOwn(name string, data []byte, durable bool) error {
	file, err := os.OpenFile(m.own(name), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return orGone(err)
	}
	_, err = file.Write(data)
	if err == nil && durable {
		err = file.Sync()
	}
	return orGone(errors.Join(err, file.Close()))
}

// Sync makes the entries added so far survive a loss of power.
func (m *Member) Sync() error {
	return orGone(disk.Real{}.SyncDir(string(m.Board)))
}

// Reveal makes this host forget that a name was absent, or led to another file.
func Reveal(path string) {
	dir := filepath.Dir(path)
	// NFS believes what it knows of a directory's names until it sees that directory change.
	disk.Refresh(dir)
	// FUSE asks again before it makes a name. This makes none, as a directory cannot be linked.
	_ = os.Link(dir, path)
}

// isAbsent also knows how NFS speaks of a file that another host has removed.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE)
}

func orGone(err error) error {
	if isAbsent(err) {
		return ErrGone
	}
	return err
}
