package board

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A member has this directory within its own while it writes elsewhere.
const busyMark = "busy"

// Guard calls write, unless the member has been expelled. Expel waits until it returns.
func (m *Member) Guard(write func() error) error {
	if err := m.enter(); err != nil {
		return err
	}
	defer m.leave()
	if err := m.Check(); err != nil {
		return err
	}
	return write()
}

func (m *Member) enter() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.guests == 0 {
		BeforeChange()
		if err := os.Mkdir(m.own(busyMark), 0o777); errors.Is(err, fs.ErrExist) {
			return ErrGone
		} else if err != nil {
			return orGone(err)
		}
	}
	m.guests++
	return nil
}

func (m *Member) leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.guests--
	if m.guests == 0 {
		BeforeChange()
		os.Remove(m.own(busyMark)) // if this fails, so does the next Guard
	}
}

// Expel takes away another member's place, if it still has one. When it returns
// nil, that member writes no more, or has been silent for so long that it counts as dead.
func (m *Member) Expel(ctx context.Context, id string) error {
	// The ID was read from the board, where anyone may have written.
	if id == "" || id == m.ID || filepath.Base(id) != id {
		return nil
	}
	// This fails its next Check, and keeps the name of its process.
	dismissed := m.memberPath(id, "dismissed")
	BeforeChange()
	if err := os.Rename(m.memberPath(id, presenceFile), dismissed); err != nil && !isAbsent(err) {
		return err
	}
	var other process
	if text, err := os.ReadFile(dismissed); err == nil {
		_ = json.Unmarshal(text, &other) // if it was cut short, its fate is unknown
	}
	if err := m.awaitIdle(ctx, id, other); err != nil {
		return err
	}
	away := filepath.Join(string(m.Board), "expelled."+id)
	BeforeChange()
	if err := os.Rename(m.memberPath(id, ""), away); err != nil && !isAbsent(err) {
		return err
	}
	os.RemoveAll(away) // what stays goes with the board
	return nil
}

// awaitIdle takes the other's busy mark for good. Only a mkdir is sure to see that it is free.
func (m *Member) awaitIdle(ctx context.Context, id string, other process) error {
	for start := time.Now(); ; {
		err := os.Mkdir(m.memberPath(id, busyMark), 0o777)
		switch {
		case err == nil || isAbsent(err) || other.fate() == dead:
			return nil
		case !errors.Is(err, fs.ErrExist):
			return err
		case time.Since(start) > silenceLimit:
			return other.checkGone()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(longestPause / 10):
		}
	}
}
