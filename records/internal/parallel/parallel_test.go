package parallel

import (
	"errors"
	"io"
	"slices"
	"testing"
)

func TestStagesKeepTheOrderAndStopAtAnError(t *testing.T) {
	const size = 20*BlockSize + 5
	for failing, wantBlocks := range map[int64]int{-1: 21, 7: 7} {
		var used []byte
		err := Stages(t.Context(), size, Stage{Work: func(buffer []byte, offset int64) error {
			buffer[0] = byte(offset / BlockSize)
			if offset/BlockSize == failing {
				return io.ErrUnexpectedEOF
			}
			return nil
		}}, Stage{InOrder: true, Work: func(block []byte, _ int64) error {
			used = append(used, block[0])
			return nil
		}})
		if errors.Is(err, io.ErrUnexpectedEOF) != (failing >= 0) || len(used) > wantBlocks || failing < 0 && len(used) != wantBlocks || !slices.IsSorted(used) {
			t.Errorf("with block %d failing: used %v, %v", failing, used, err)
		}
	}
}
