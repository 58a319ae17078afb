package parallel

import (
	"context"
	"io"
	"sync"
)

// A Stage is one thing that is done to each block.
type Stage struct {
	// InOrder gives it one block at a time, in order. Otherwise it gets several at once.
	InOrder bool
	Work    func(block []byte, offset int64) error
}

// Stages takes each block of size bytes through the stages. A block stays with one
// core, in whose cache it lies, and the other cores are meanwhile at other stages.
func Stages(ctx context.Context, size int64, stages ...Stage) error {
	line := &assemblyLine{done: make([]int64, len(stages))}
	line.moved.L = &line.mu
	// Each must not drop a block that later ones wait for, so the context is looked at here.
	return Each(context.WithoutCancel(ctx), BlockCount(size), func(n int64) error {
		buffer := Buffer()
		block, offset := buffer[:BlockLength(n, size)], n*BlockSize
		for i, stage := range stages {
			err := context.Cause(ctx)
			if err == nil && stage.InOrder {
				err = line.await(i, n)
			}
			if err == nil {
				err = stage.Work(block, offset)
			}
			if err := line.leave(i, err); err != nil {
				return err // the buffer is not recycled: a read that was given up may still fill it
			}
		}
		Recycle(buffer)
		return nil
	})
}

// An assemblyLine counts the blocks that have passed each stage.
type assemblyLine struct {
	mu      sync.Mutex
	moved   sync.Cond
	done    []int64
	failure error
}

func (l *assemblyLine) await(stage int, block int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.done[stage] < block && l.failure == nil {
		l.moved.Wait()
	}
	return l.failure
}

// leave returns the first error that any block has had.
func (l *assemblyLine) leave(stage int, err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done[stage]++
	if l.failure == nil {
		l.failure = err
	}
	l.moved.Broadcast()
	return l.failure
}

// Reading is the stage that fills each block from a reader.
func Reading(r io.Reader) Stage {
	return Stage{InOrder: true, Work: func(block []byte, _ int64) error {
		_, err := io.ReadFull(r, block)
		return err
	}}
}

// Writing is the stage that gives each block to a writer.
func Writing(w io.Writer) Stage {
	return Stage{InOrder: true, Work: func(block []byte, _ int64) error {
		_, err := w.Write(block)
		return err
	}}
}
