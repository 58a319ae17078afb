package pipe

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestAReaderGetsTheBytesThatWereWritten(t *testing.T) {
	want := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	for name, wrap := range map[string]func(*os.File) io.Writer{"Writer": Writer, "Lender": Lender} {
		from, to, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer to.Close()
			w, random := wrap(to), rand.New(rand.NewPCG(1, 2))
			for rest := want; len(rest) > 0; {
				part := bytes.Clone(rest[:min(len(rest), 1+random.IntN(1<<random.IntN(22)))])
				if n, err := w.Write(part); err != nil || n != len(part) {
					t.Errorf("%s wrote %d of %d bytes: %v", name, n, len(part), err)
					return
				}
				clear(part)
				rest = rest[len(part):]
			}
		}()
		if got, err := io.ReadAll(from); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes differ: %v", name, len(got), err)
		}
		from.Close()
	}
}
