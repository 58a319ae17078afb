package errs

import (
	"errors"
	"io"
	"testing"
)

func TestAnErrorHasItsClassAndCauseButOnlyItsOwnWords(t *testing.T) {
	err := Damagedf("record 3: %w", io.EOF)
	if !errors.Is(err, ErrDamaged) || !errors.Is(err, io.EOF) || errors.Is(err, ErrInvalid) || err.Error() != "record 3: EOF" {
		t.Errorf("got %v", err)
	}
}
