package fusefs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/adapter"
	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/advice"
)

// StagedError is Unmount's refusal to leave files that are not committed.
type StagedError struct {
	Dir    string
	Staged []string // each thing, with what it waits for
}

func (e *StagedError) Error() string {
	return fmt.Sprintf("%s: not everything is in the file yet: finish or remove what is staged, or %v", e.Dir, advice.Discard)
}

// Unmount ends the mount at dir, also a stale one, and returns once its file is
// closed. If anything is staged it returns a *StagedError, unless discard is
// set: then it deletes all of the file's staged data, that of earlier mounts too.
func Unmount(dir string, discard bool) error {
	dir = host.Resolve(dir)
	mount, found := host.FindMount(dir)
	if !found {
		return fmt.Errorf("%s: no qiofs mount is there; `findmnt -t fuse.qiofs` lists them", dir)
	}
	state, err := awaitReleases(func() (control, error) { return readControl(dir) })
	if err != nil && !host.IsStale(dir) && !errors.Is(err, os.ErrPermission) {
		return err
	}
	if len(state.Staged) > 0 && !discard {
		return &StagedError{dir, state.Staged}
	}
	if host.IsStale(dir) {
		err = host.Detach(dir)
	} else {
		err = unmountAndWait(dir, state.PID)
	}
	if err != nil || !discard || !mount.Writable {
		return err
	}
	return discardStaged(mount.Source)
}

// unmountAndWait returns once the server has ended, and so has closed its file.
func unmountAndWait(dir string, pid int) error {
	server := host.WatchProcess(pid)
	defer server.Close()
	if err := host.Unmount(dir); err != nil {
		return err
	}
	server.Wait()
	return nil
}

func readControl(dir string) (state control, err error) {
	text, err := os.ReadFile(filepath.Join(dir, adapter.ControlName))
	if err == nil {
		err = json.Unmarshal(text, &state)
	}
	return state, err
}

// awaitReleases gives the kernel a moment to send the release of a file that was just closed, which may commit it.
func awaitReleases(look func() (control, error)) (control, error) {
	state, err := look()
	for tries := 0; tries < 10 && err == nil && len(state.Staged) > 0; tries++ {
		time.Sleep(10 * time.Millisecond)
		state, err = look()
	}
	return state, err
}

// discardStaged holds the writer's lock meanwhile, since the files may be a later mount's.
func discardStaged(path string) error {
	writer, err := ingest.OpenWriter(path, ingest.WriteOptions{Mode: ingest.Append})
	if errors.Is(err, errs.ErrLocked) {
		return fmt.Errorf("unmounted, but nothing was discarded: %w", err)
	} else if err == nil {
		defer writer.Close()
	}
	return os.RemoveAll(stage.DirOf(path))
}
