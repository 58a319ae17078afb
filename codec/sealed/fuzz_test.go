package sealed

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func FuzzOpen(f *testing.F) {
	f.Add(fileBytes(3, 2, 1, "abcdef"))
	f.Add(fileBytes(2, 3, 0, "abcdef"))
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "table")
		must(t, os.WriteFile(path, content, 0o600))
		array, err := Open(path, 3, 2)
		if err != nil {
			wantError(t, err, ErrLayoutMismatch)
			return
		}
		defer array.Close()
		if len(array.Bytes()) != 6 || !bytes.Equal(array.Bytes(), content[headerSize:]) {
			t.Fatalf("span %q of file %q", array.Bytes(), content)
		}
	})
}
