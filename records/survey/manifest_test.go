package survey

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	a, b, path := sha256.Sum256([]byte("a")), sha256.Sum256([]byte("b")), filepath.Join(t.TempDir(), "sums")
	want, clean := map[string][sha256.Size]byte{"conf.1": a, "d/x y": b}, fmt.Sprintf("%x  conf.1\n%x  d/x y\n", a, b)
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean), "# from tape\n\n" + clean + clean,
		fmt.Sprintf("%X *./conf.1\n  %x\td/x y\n", a, b), fmt.Sprintf("SHA256 (conf.1) = %x\nSHA256 (d/x y) = %x\n", a, b),
		"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		_ = os.WriteFile(path, []byte(text), 0o644)
		if m, err := ReadManifest(path); err != nil || !maps.Equal(m.sums, want) {
			t.Errorf("%q: %v, %v", text, m, err)
		}
	}
	for text, phrase := range map[string]string{clean + "d41d8cd98f00b204e9800998ecf8427e  md5\n": "line 3", clean + fmt.Sprintf("%x  conf.1", b): "twice"} {
		_ = os.WriteFile(path, []byte(text), 0o644)
		if _, err := ReadManifest(path); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
