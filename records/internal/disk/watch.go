package disk

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

// A write sets a file's times before its bytes arrive. So for this long after a
// change was seen, the bytes count as changing although the version stands still.
const settlingTime = time.Second

// A State says how far a Watch's files have moved since they were opened.
type State struct {
	// Epoch rises whenever any byte may have changed. It starts at 1.
	Epoch int64
	// Changes counts the new versions that other programs made.
	Changes int64
	// Rewritten means that one of those had another size or modification time.
	Rewritten bool
}

// A Watch keeps the files of one index open while anyone holds them, and notices their new versions.
//
// A new version passes if the metadata is as it was, as after touch or an
// append: payloads have their own checks. Otherwise every later access fails.
type Watch struct {
	name    string
	intact  func() bool
	holders atomic.Int64
	state   atomic.Pointer[State]

	mu       sync.Mutex
	files    []*watched
	closers  []func()
	owners   int // appends by this process that are under way
	settleAt time.Time
	failure  error
}

type watched struct {
	*Contents
	last Version
	lost bool // it has neither a descriptor nor its name, so its changes cannot be seen
	aid  bool // it is no part of the user's data
}

// NewWatch returns a Watch with one holder and no files. After each change, intact
// reports whether the metadata still is what was indexed.
func NewWatch(name string, intact func() bool) *Watch {
	w := &Watch{name: name, intact: intact}
	w.holders.Store(1)
	w.state.Store(&State{Epoch: 1})
	return w
}

// Add hands a file over to the Watch, which will close it.
func (w *Watch) Add(file *Contents) { w.add(&watched{Contents: file, last: file.opened}) }

// AddAid is Add for a file that only helps to read the others, and is not among Paths.
func (w *Watch) AddAid(file *Contents) { w.add(&watched{Contents: file, last: file.opened, aid: true}) }

func (w *Watch) add(file *watched) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, file)
}

// OnClose has release called when the files are closed.
func (w *Watch) OnClose(release func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closers = append(w.closers, release)
}

// Name returns the name of the file or set, for messages.
func (w *Watch) Name() string { return w.name }

// Renamed sets that name. Call it before the Watch is shared.
func (w *Watch) Renamed(name string) { w.name = name }

// Paths returns the names of the files.
func (w *Watch) Paths() (paths []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, file := range w.files {
		if !file.aid {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Stamp spells the sizes and times that the files had at the last look, or is empty
// if one has no times. It leaves out devices and inodes, which each host numbers in its own way.
func (w *Watch) Stamp() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var stamp []byte
	for _, file := range w.files {
		if v := file.last; v.modified == (Version{}).modified && v.changed == v.modified {
			return ""
		} else if !file.aid {
			stamp = fmt.Appendln(stamp, v.offset, v.Size, v.modified.Nano(), v.changed.Nano())
		}
	}
	return string(stamp)
}

// Hold keeps the files open until Release. It fails if they are closed already.
func (w *Watch) Hold() error {
	for n := w.holders.Load(); n > 0; n = w.holders.Load() {
		if w.holders.CompareAndSwap(n, n+1) {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", w.name, os.ErrClosed)
}

// Release ends a hold. The last one closes the files.
func (w *Watch) Release() {
	if w.holders.Add(-1) > 0 {
		return
	}
	for _, file := range w.files {
		file.Close()
	}
	for _, release := range w.closers {
		release()
	}
}

// State returns the state as of the last look at the files.
func (w *Watch) State() State { return *w.state.Load() }

// Epoch is State().Epoch, for loops that ask often.
func (w *Watch) Epoch() int64 { return w.state.Load().Epoch }

// Access runs read as [Guard] does, and then looks at the files that were read.
func (w *Watch) Access(read func() error) error {
	if err := w.Hold(); err != nil {
		return err
	}
	defer w.Release()
	err := Guard(read)
	if changed := w.look(false); changed != nil {
		return changed
	}
	if errors.Is(err, errShrank) {
		return fmt.Errorf("%s: %w", w.name, err)
	}
	return err
}

// Check looks at all the files, and fails if the index no longer describes them.
func (w *Watch) Check() error {
	if err := w.Hold(); err != nil {
		return err
	}
	defer w.Release()
	return w.look(true)
}

// Outdated reports whether opening the files again might give something else.
func (w *Watch) Outdated() bool {
	if w.Check() != nil || w.State().Changes > 0 {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, file := range w.files {
		if !file.aid && file.Displaced() {
			return true
		}
	}
	return false
}

// Own marks the changes until done is called as this process's, which only adds to the files or renames them.
func (w *Watch) Own() (done func()) {
	_ = w.Check() // what came before is another's; the Watch keeps the error
	w.addOwners(1)
	return sync.OnceFunc(func() {
		_ = w.Check()
		w.addOwners(-1)
	})
}

func (w *Watch) addOwners(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.owners += n
}

func (w *Watch) look(atAll bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	state, moving := w.State(), !w.settleAt.IsZero() && time.Now().Before(w.settleAt)
	var changed *watched
	for _, file := range w.files {
		if touched := file.touched.Swap(false); !touched && !atAll && !file.hasDescriptor() {
			continue // a set may have thousands of volumes
		}
		now, err := file.Version()
		if err == nil && now == file.last || err != nil && file.lost {
			moving = moving || err != nil
			continue
		}
		moving, file.lost = true, err != nil
		if w.owners == 0 {
			changed = file
			state.Rewritten = state.Rewritten || err == nil && now.rewrittenSince(file.last)
		}
		if err == nil {
			file.last = now
		}
	}
	if changed != nil {
		state.Changes++
		w.settleAt = time.Now().Add(settlingTime)
		if !w.isIntact() {
			w.failure = fmt.Errorf("%s: %w: open or mount it again", changed.Path, errs.ErrChanged)
		}
	}
	if moving {
		state.Epoch++
		w.state.Store(new(state))
	}
	return w.failure
}

func (w *Watch) isIntact() (intact bool) {
	return Guard(func() error { intact = w.intact(); return nil }) == nil && intact
}
