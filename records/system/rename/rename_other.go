//go:build !linux

package rename

import "errors"

func exclusively(_, _ string) error { return errors.ErrUnsupported }
