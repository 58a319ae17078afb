package write

import (
	"errors"
	"sync"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// maxOpen leaves descriptors for others, even under `ulimit -n 64`.
const maxOpen = 8

// openVolumes keeps a few of a transaction's volumes open. Goroutines may share it.
type openVolumes struct {
	opener func(volume int) (disk.File, error)

	mu    sync.RWMutex // held for reading while a file is in use
	files map[int]disk.File
}

// use opens a volume if need be, and lends it.
func (o *openVolumes) use(volume int, use func(disk.File) error) error {
	for {
		o.mu.RLock()
		if file, isOpen := o.files[volume]; isOpen {
			defer o.mu.RUnlock()
			return use(file)
		}
		o.mu.RUnlock()
		if err := o.open(volume); err != nil {
			return err
		}
	}
}

func (o *openVolumes) open(volume int) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, isOpen := o.files[volume]; isOpen {
		return nil
	}
	if o.files == nil {
		o.files = map[int]disk.File{}
	}
	for other, file := range o.files {
		if len(o.files) < maxOpen {
			break
		}
		delete(o.files, other)
		if err := file.Close(); err != nil {
			return err
		}
	}
	file, err := o.opener(volume)
	if err == nil {
		o.files[volume] = file
	}
	return err
}

func (o *openVolumes) close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, file := range o.files {
		err = errors.Join(err, file.Close())
	}
	o.files = nil
	return err
}
