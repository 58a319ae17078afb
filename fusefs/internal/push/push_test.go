package push

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
)

// A kernel is a page cache, and the reading ahead that Linux does without help.
type kernel struct {
	t      *testing.T
	data   []byte
	pusher *Pusher
	failAt int64 // the source fails from here on
	closed bool

	mu       sync.Mutex
	cached   []bool
	pushed   int64
	requests int
}

func newKernel(t *testing.T, size int64) *kernel {
	k := &kernel{t: t, data: make([]byte, size), failAt: size, cached: make([]bool, (size+pageSize-1)/pageSize)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(k.data)
	k.pusher = New(size, k.store)
	return k
}

func (k *kernel) Hold() (func(), bool) { return func() {}, !k.closed }

func (k *kernel) ReadAt(p []byte, offset int64) (int, error) {
	if end := offset + int64(len(p)); end >= int64(len(k.data)) {
		k.t.Error("a push read the last byte, and so would wait for the verdict")
	} else if end > k.failAt {
		return 0, errors.New("damaged")
	}
	return copy(p, k.data[offset:]), nil
}

func (k *kernel) store(offset int64, data []byte) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if offset%pageSize != 0 || int64(len(data))%pageSize != 0 || !bytes.HasPrefix(k.data[offset:], data) {
		k.t.Errorf("%d bytes at %d are not whole pages of the file", len(data), offset)
	}
	for n := range int64(len(data)) / pageSize {
		k.cached[offset/pageSize+n] = true
	}
	k.pushed += int64(len(data))
	return nil
}

// read touches a page, and asks for up to 128 KiB if it is missing. It then lets
// the pushes end, so that no result depends on the scheduler.
func (k *kernel) read(page int64) {
	var count int64
	for ; count*pageSize < 128<<10 && page+count < int64(len(k.cached)) && !k.cached[page+count]; count++ {
		k.cached[page+count] = true
	}
	if count > 0 {
		k.requests++
		k.pusher.Missed(k, page*pageSize, count*pageSize)
		for _, done := range k.pusher.ahead {
			<-done
		}
	}
}

func (k *kernel) readRange(from, to int64) {
	for page := from / pageSize; page*pageSize < to; page++ {
		k.read(page)
	}
}

func TestASequentialReaderAsksOnceAStride(t *testing.T) {
	for _, size := range []int64{12 * strideSize, 12*strideSize + 1, 12*strideSize + pageSize + 1, 12*strideSize - 1} {
		k := newKernel(t, size)
		k.readRange(0, 2*strideSize)
		k.requests = 0
		k.readRange(2*strideSize, size-pageSize)
		if k.requests > 11 || k.pushed > size-2*strideSize {
			t.Errorf("%d bytes: %d requests for 10 strides, and %d bytes pushed", size, k.requests, k.pushed)
		}
		if size%pageSize == 0 && k.cached[len(k.cached)-1] {
			t.Error("the last page was pushed")
		}
	}
}

func TestScatteredReadsPushNothing(t *testing.T) {
	k := newKernel(t, 12*strideSize)
	for _, stride := range []int64{3, 4, 5, 0, 1, 9, 8} {
		k.read(stride * strideSize / pageSize)
	}
	if k.pushed != 0 {
		t.Errorf("%d bytes were pushed", k.pushed)
	}
}

func TestEachOfSeveralReadersIsFollowed(t *testing.T) {
	const half = 12 * strideSize
	k := newKernel(t, 2*half)
	for offset := int64(0); offset < half-pageSize; offset += pageSize {
		k.read(offset / pageSize)
		k.read((half + offset) / pageSize)
	}
	if k.pushed < 2*9*strideSize {
		t.Errorf("only %d bytes were pushed", k.pushed)
	}
}

func TestNothingIsPushedFromAFailedOrClosedSource(t *testing.T) {
	k := newKernel(t, 12*strideSize)
	k.failAt = 3 * strideSize
	k.readRange(0, 6*strideSize)
	if k.pushed != strideSize-pageSize {
		t.Errorf("expected only the stride before the failure, found %d bytes", k.pushed)
	}
	k = newKernel(t, 12*strideSize)
	k.closed = true
	k.readRange(0, 6*strideSize)
	if k.pushed != 0 {
		t.Errorf("%d bytes were pushed from a closed file", k.pushed)
	}
}

// A push may wait for a page that this very read has locked.
func TestAReadDoesNotWaitForEverForAPush(t *testing.T) {
	k := newKernel(t, 12*strideSize)
	answered := make(chan struct{})
	k.pusher.store = func(int64, []byte) error { <-answered; return nil }
	k.pusher.Missed(k, 0, strideSize)
	k.pusher.Missed(k, strideSize, pageSize)
	close(answered)
	if len(k.pusher.ahead) == 0 {
		t.Fatal("no push was started")
	}
	for _, done := range k.pusher.ahead {
		<-done
	}
}
