package stage

import (
	"cmp"
	"os"
)

// Lend runs a function on the file on disk, which has all the bytes and may have more.
func (f *File) Lend(run func(*os.File) error) error {
	return f.use(func(handle *os.File) error {
		if info, err := handle.Stat(); err != nil || info.Size() < f.Size() {
			return cmp.Or(err, changed(handle))
		}
		return run(handle)
	})
}
