package store

import (
	"strings"
	"testing"
)

func TestEndingsAreNoPartOfAChainsName(t *testing.T) {
	for n, place := range Places(strings.Fields("c.10.nersc c.20.ILDG.gz c.30.vol0001 c.40.oqcd c.50")) {
		if place.Chain != "c.*" || *place.Number != int64(10*n+10) {
			t.Errorf("file %d is number %d of %s", n, *place.Number, place.Chain)
		}
	}
}
