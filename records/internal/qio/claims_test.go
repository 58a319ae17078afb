package qio

import "testing"

// No text may crash a reader of claims, or make it yield more than the four that user XML can hold.
func FuzzClaims(f *testing.F) {
	f.Add([]byte("plaquette = 0.5\n trajectory nr = 1"))
	f.Add([]byte("<usqcdInfo><plaq>0.5</plaq><linktr/><info>gauge.ssplaq = 1\ngauge.stplaq = 2</info></usqcdInfo><NERSC><link>1D-3</link>"))
	f.Add([]byte(`<nerscHeader><entry key="PLAQUETTE">0.5</entry></nerscHeader>`))
	f.Fuzz(func(t *testing.T, text []byte) {
		for name, read := range claimReaders {
			if claims := read(text).List; len(claims) > 4 {
				t.Errorf("%s: %d claims", name, len(claims))
			}
		}
	})
}
