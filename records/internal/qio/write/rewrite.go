package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// An edit is a change in the middle of a file. It is made by writing a new file,
// in which all the frames that no splice names are copies, and renaming that into place.
type edit struct {
	splices []splice
	// check looks at the new file before it takes the old one's place, and may refuse it.
	check    func(edited *qio.File) error
	warnings []string
}

// A splice leaves out count frames from the one numbered at, and calls write there unless that is nil.
type splice struct {
	at, count int
	write     func(*output) error
}

func (e *edit) drop(n int32) { e.replace(n, nil) }

func (e *edit) replace(n int32, write func(*output) error) {
	if n != qio.Absent {
		e.splices = append(e.splices, splice{int(n), 1, write})
	}
}

func (e *edit) insertBefore(n int32, write func(*output) error) {
	e.splices = append(e.splices, splice{int(n), 0, write})
}

// edit commits what plan makes of the file. plan runs within the Watch's Access, so it may read the file.
func (w *Writer) edit(ctx context.Context, plan func(*edit) error) error {
	return w.commit(ctx, func() ([]string, error) {
		if w.file.IsSet() {
			return nil, errs.Invalidf("%s: a volume set cannot be edited: to join it, %v", w.name, advice.Convert)
		}
		e := new(edit)
		if err := w.file.Watch().Access(func() error { return plan(e) }); err != nil {
			return nil, err
		}
		ctx, finish := report.Begin(ctx, w.name, w.size)
		defer finish()
		t := disk.Rewrite(w.paths[0])
		if err := w.rewrite(ctx, t, e); err != nil {
			return nil, errors.Join(err, t.Abandon())
		}
		return e.warnings, nil
	})
}

// rewrite writes the edited file beside the old one, indexes and checks it, and then installs it.
func (w *Writer) rewrite(ctx context.Context, t *disk.Publication, e *edit) error {
	if err := errors.Join(t.Abandon(), t.Reserve()); err != nil { // an edit that failed may have left its file
		return err
	}
	out := w.outputTo(t, []disk.Tail{{}})
	if err := out.finish(w.writeEdited(ctx, out, e.splices)); err != nil {
		return err
	}
	// The old extents need not hold any more, as when the only record is gone.
	options := w.options
	options.Extents = nil
	edited, err := readState(t.Path(), options)
	if errors.Is(err, errs.ErrDamaged) {
		return errs.Invalidf("%s: the change is refused, as the file would then count as damaged (%s)", w.name, err.Error())
	} else if err != nil {
		return err
	}
	edited.given = w.given
	if edited.extents == nil {
		edited.extents = w.extents
	}
	if err := edited.file.Watch().Access(func() error { return e.check(edited.file) }); err != nil {
		edited.close()
		return fmt.Errorf("%s: %w", w.name, err)
	}
	return w.install(t, edited)
}

func (s *state) writeEdited(ctx context.Context, out *output, splices []splice) error {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.at-b.at, a.count-b.count) })
	next := 0
	for _, sp := range splices {
		if err := s.copyFrames(ctx, out, next, sp.at); err != nil {
			return err
		}
		next = sp.at + sp.count
		if sp.write == nil {
			continue
		}
		out.master().midway = false
		if err := sp.write(out); err != nil {
			return err
		}
	}
	if err := s.copyFrames(ctx, out, next, s.file.Master().NumFrames()); err != nil || out.master().offset > 0 {
		return cmp.Or(err, context.Cause(ctx))
	}
	// An empty file would not be LIME any more.
	if s.extents == nil {
		return out.master().text(text{qio.TypeFileXML, []byte(MissingXML)}, true)
	}
	return out.header(nil)
}

// copyFrames copies the frames numbered from up to end. The file's last frame may lack its padding, and gets it.
func (s *state) copyFrames(ctx context.Context, out *output, from, end int) error {
	if from >= end {
		return nil
	}
	master := s.file.Master()
	start, stop := master.Frame(from).Offset, master.Frame(end-1).End
	padding := int64(0)
	if stop > s.size {
		padding = stop - s.tails[0].DataEnd
	}
	if err := out.master().copyFrom(ctx, master.File(), start, stop-padding-start); err != nil {
		return err
	}
	_, err := out.master().Write(make([]byte, padding))
	return err
}

// install renames an edited file into place. It takes edited over, and closes it unless it became the Writer's.
func (w *Writer) install(t *disk.Publication, edited *state) error {
	path := w.paths[0]
	settleLock, err := w.lock.Extend(t.Path())
	if err != nil {
		edited.close()
		return err
	}
	oldDone, newDone := w.file.Watch().Own(), edited.file.Watch().Own()
	// The long sync comes before the last look at the old file, so that little can happen in between.
	err = disk.Fill(t, 0, disk.File.Sync)
	if err == nil {
		err = w.checkUnchanged()
	}
	if err == nil {
		err = t.Seal()
	}
	oldDone()
	newDone()
	// A seal that fails may have got as far as the rename.
	now, _ := disk.VersionAt(path)
	renamed := err == nil || now.SameFile(edited.file.Master().Opened())
	settleLock(renamed)
	if !renamed {
		edited.close()
		return err
	}
	edited.paths[0] = path
	err = errors.Join(err, edited.file.Renamed(w.name, path))
	old := w.state
	w.state, w.settled = edited, err == nil
	w.announce()
	old.close()
	return err
}
