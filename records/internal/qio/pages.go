package qio

import "sync"

const pageLength = 4096

// pages is a list that grows without copying, so that a long index needs no room
// twice. One goroutine may add to it while others read.
type pages[T any] struct {
	mu    sync.RWMutex
	pages [][]T
	count int
}

func (p *pages[T]) len() int {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.count
}

func (p *pages[T]) at(n int) T {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.pages[n/pageLength][n%pageLength]
}

func (p *pages[T]) add(item T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count == 0 {
		p.pages = [][]T{nil} // most files have few records
	} else if p.count%pageLength == 0 {
		p.pages = append(p.pages, make([]T, 0, pageLength))
	}
	last := &p.pages[len(p.pages)-1]
	*last = append(*last, item)
	p.count++
}
