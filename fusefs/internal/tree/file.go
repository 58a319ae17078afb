package tree

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"os"
	"slices"
	"syscall"
)

// A file is a regular file that a user may write. It shows its draft if it has one, and else its base.
type file struct {
	place
	base    source
	draft   *draft
	handles []*handle
	author  int // the process that last finished writing it
}

// A role is what a file's name and folder make it.
type role uint8

const (
	roleScratch role = iota
	roleText         // file.xml, record.xml, binx.xml or checksum
	rolePayload
	roleArray
)

func (f *file) role() role {
	switch _, isArray := recordNameOf(f.name); {
	case f.parent == nil:
		return roleScratch
	case f.parent == f.tree.root && f.name == nameFileXML:
		return roleText
	case f.parent == f.tree.npy && isArray:
		return roleArray
	case f.parent.record == nil || f.name == suffixNpy || setOf(f.name) == 0:
		return roleScratch
	case f.name == namePayload:
		return rolePayload
	default:
		return roleText
	}
}

func (f *file) Stat() (Attributes, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	// A file that was removed while open keeps its last size.
	if f.draft != nil {
		f.Size = f.draft.size
	} else if f.base != nil {
		f.Size, _ = f.base.size() // a read tells of the error
	}
	return f.Attributes, nil
}

func (f *file) Open() (Reader, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	if f.draft != nil || f.base == nil {
		return f.newHandle(os.O_RDONLY, Caller{}), nil
	}
	r, err := f.base.open()
	if err != nil {
		return nil, f.tree.report(err)
	}
	return reporting{r, f.tree}, nil
}

// text returns the contents of a small file.
func (f *file) text() ([]byte, error) {
	if f.draft != nil {
		if f.draft.size > maxText {
			return nil, Refuse(syscall.EINVAL, "%s: it has %d bytes, but the limit is 64 MiB", f.path(), f.draft.size)
		}
		return f.draft.text()
	}
	r, err := f.base.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	size, _ := f.base.size()
	var text bytes.Buffer
	err = copyRange(&text, r, 0, size)
	return append([]byte{}, text.Bytes()...), err
}

// How a new draft starts.
type seed uint8

const (
	seedEmpty seed = iota
	seedCopy       // with a copy of the base
	seedUnder      // with the base showing through
)

func (f *file) startDraft(how seed) (err error) {
	if f.draft != nil {
		return nil
	}
	d := new(draft)
	if d.path, d.handle, err = f.newStagedFile(); err != nil {
		return err
	}
	if how != seedEmpty && f.base != nil {
		err = f.seedDraft(d, how)
	}
	if err != nil {
		d.discard(f.tree.staging)
		return err
	}
	if f.draft = d; f.parent != nil && f.parent.record != nil && f.name == nameChecksum {
		f.parent.record.checksumMadeUp = false
	}
	f.restIfIdle()
	return nil
}

func (f *file) newStagedFile() (string, *os.File, error) {
	if f.parent == nil {
		handle, err := f.tree.staging.scratch()
		return "", handle, err
	}
	path, err := f.tree.staging.prepare(f.path())
	if err != nil {
		return "", nil, err
	}
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		f.tree.staging.prune(path)
	}
	return path, handle, err
}

func (f *file) seedDraft(d *draft, how seed) (err error) {
	if d.size, err = f.base.size(); err != nil {
		return err
	}
	base, err := f.base.open()
	if err != nil {
		return err
	}
	if how == seedUnder {
		d.under, d.underSize = base, d.size
		return d.handle.Truncate(d.size)
	}
	defer base.Close()
	d.written.Add(0, d.size)
	return f.tree.unlocked(func() error { return copyRange(io.NewOffsetWriter(d.handle, 0), base, 0, math.MaxInt64) })
}

// startChange starts a draft for a write or truncation that keeps some of the old contents.
// Data is not copied: a new payload must be written whole.
func (f *file) startChange() error {
	if role := f.role(); role == rolePayload || role == roleArray {
		return f.startDraft(seedUnder)
	}
	return f.startDraft(seedCopy)
}

// settle replaces the draft with what was committed from it.
func (f *file) settle(base source) {
	if f.draft != nil {
		f.Size = f.draft.size
		f.draft.discard(f.tree.staging)
	}
	f.draft = nil
	f.show(base)
}

func (f *file) restIfIdle() {
	switch {
	case len(f.handles) > 0 || f.draft == nil:
	case f.parent == nil:
		f.settle(nil)
	default:
		f.draft.rest()
	}
}

// detach takes the file out of the tree. Open handles keep what they had.
func (f *file) detach() {
	if f.parent.children[f.name] == Node(f) {
		delete(f.parent.children, f.name)
	}
	if f.draft != nil {
		if len(f.handles) > 0 {
			_, _ = f.draft.file() // if it cannot be opened, the handles' reads will say so
		}
		f.draft.unname(f.tree.staging)
	}
	if _, needsRecord := f.base.(payloadSource); needsRecord || f.base != nil && f.parent.record != nil {
		f.base = nil // the record that it reads from may go next
	}
	f.parent = nil
	f.restIfIdle()
}

// obstacle says why the file cannot commit now whatever it holds, or returns "".
func (f *file) obstacle() string {
	if slices.ContainsFunc(f.handles, func(h *handle) bool { return h.writing }) {
		return "waits for " + f.name + " to be closed"
	}
	if f.draft != nil && f.draft.spoiled != "" {
		return "waits for " + f.name + " to be written again, as " + f.draft.spoiled
	}
	return ""
}

const retryHint = "is complete; `sync` on it, or on a file in it, commits it"

// waitsFor describes a staged file.xml or array.
func (f *file) waitsFor() string { return cmp.Or(f.obstacle(), f.draft.failure, retryHint) }
