package ingest

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/input"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/internal/scatter"
)

// Opening a small file costs more than its bytes do. So small inputs are read when
// they are first looked at, which all cores do together. They wait in this much memory.
const earlyBytes, maxEarlyInput = 64 << 20, 64 << 10

// A putRecord is an input on its way into a file.
type putRecord struct {
	*input.Record
	warnings []string

	// If it was read early, these are its stored bytes in rank order, and their checksum.
	early scatter.Memory
	sum   lattice.Checksum
}

// recordsOf looks at all the inputs before it writes any, so that a mistake in the last costs no time.
func (o PutOptions) recordsOf(ctx context.Context, extents lattice.Extents, inputs []Input) ([]write.Record, error) {
	if len(inputs) == 0 {
		return nil, errs.Invalidf("there is nothing to put")
	}
	prepared, err := prepareAll(ctx, extents, inputs)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, r := range prepared {
		total += r.Size()
	}
	advance, all := o.startProgress(total), make([]write.Record, len(inputs))
	for i, r := range prepared {
		all[i] = write.Record{Description: r.Description, XML: r.XML, Fill: func(payload *write.Payload) (lattice.Checksum, error) {
			return r.fill(ctx, o.Warn, scatter.Target{Payload: payload, Position: payload.Position, Progress: advance})
		}}
	}
	return all, nil
}

// prepareAll gives each core a run of the inputs. Of several errors it returns the first input's.
func prepareAll(ctx context.Context, extents lattice.Extents, inputs []Input) ([]*putRecord, error) {
	prepared, failures := make([]*putRecord, len(inputs)), make([]error, min(runtime.GOMAXPROCS(0), len(inputs)))
	earlyLimit := int64(min(maxEarlyInput, earlyBytes/len(inputs)))
	var workers sync.WaitGroup
	for w := range failures {
		workers.Go(func() {
			resolver := input.Resolver{Extents: extents}
			for i := w * len(inputs) / len(failures); i < (w+1)*len(inputs)/len(failures) && failures[w] == nil; i++ {
				prepared[i], failures[w] = prepareInput(ctx, &resolver, inputs[i], earlyLimit)
			}
		})
	}
	workers.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return prepared, nil
}

func prepareInput(ctx context.Context, resolver *input.Resolver, in Input, earlyLimit int64) (*putRecord, error) {
	resolved, err := resolveInput(resolver, in)
	if err != nil {
		return nil, err
	}
	r := &putRecord{Record: resolved}
	if !r.IsFile() || r.Size() > earlyLimit {
		return r, ctx.Err()
	}
	r.early = make(scatter.Memory, r.Size())
	r.sum, err = r.read(ctx, func(warning string) { r.warnings = append(r.warnings, warning) }, scatter.Target{Payload: r.early})
	return r, err
}

func resolveInput(resolver *input.Resolver, in Input) (*input.Record, error) {
	r, err := resolver.Resolve(in)
	if err != nil {
		return nil, err
	}
	text, err := write.CheckText(r.XML)
	if err != nil {
		return nil, fmt.Errorf("%s: its XML: %w", r.Name, err)
	}
	r.XML = r.XML[:len(text)] // an empty text is still one that was given
	return r, nil
}

func (r *putRecord) fill(ctx context.Context, warn func(string), to scatter.Target) (lattice.Checksum, error) {
	if r.early == nil || to.Position != nil {
		return r.read(ctx, warn, to)
	}
	for _, warning := range r.warnings {
		if warn != nil {
			warn(warning)
		}
	}
	if to.Progress != nil {
		to.Progress(r.Size())
	}
	_, err := to.Payload.WriteAt(r.early, 0)
	return r.sum, err
}

// read takes the whole input to a target, one node after another.
func (r *putRecord) read(ctx context.Context, warn func(string), to scatter.Target) (sum lattice.Checksum, err error) {
	plan, err := scatter.New(r.Description, r.View)
	if err != nil {
		return sum, err
	}
	err = r.Read(ctx, warn, func(data *input.Data) error {
		for node := range plan.Nodes() {
			share, err := plan.Write(ctx, node, data.Node(node), to)
			if err != nil {
				return err
			}
			sum = sum.Combine(share.Checksum)
		}
		return nil
	})
	if err == nil && r.Checksum != nil && sum != *r.Checksum {
		err = fmt.Errorf("%s: %w: expected %s, but the payload gives %s", r.Name, errs.ErrChecksum, r.Checksum, sum)
	}
	return sum, err
}
