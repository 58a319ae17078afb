package npy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
)

// Earlier versions pad the header differently.
const requireNumPy = `import numpy as np; assert np.lib.NumpyVersion(np.__version__) >= "1.24.0"`

const savePrelude = `
import numpy as np
def save(name, dtype, big, fortran, shape):
    dtype = np.dtype(dtype).newbyteorder('>' if big == 'true' else '<')
    a = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
    for version in 1, 2, 3:
        with open(f'{name}.v{version}', 'wb') as f:
            np.lib.format.write_array(f, a.copy('F' if fortran == 'true' else 'C'), (version, 0))
    a.tofile(f'{name}.c')
`

// runNumPy returns a function that reads the files that script wrote.
func runNumPy(t *testing.T, script string) (read func(name string) []byte) {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", requireNumPy).Run() != nil {
			continue
		}
		command := exec.Command(python)
		command.Dir, command.Stdin = t.TempDir(), strings.NewReader(script)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return func(name string) []byte {
			content, err := os.ReadFile(filepath.Join(command.Dir, name))
			if err != nil {
				t.Fatal(err)
			}
			return content
		}
	}
	t.Skip("no python3 with NumPy 1.24 or later is installed")
	return nil
}

func sampleHeaders() []Header {
	headers := []Header{{}, {Shape: []int{0, 3}}}
	for element := dtype.Uint8; element <= dtype.Complex128; element++ {
		headers = append(headers,
			Header{Element: element, Shape: []int{5}},
			Header{Element: element, BigEndian: element.Size() > 1, Fortran: true, Shape: []int{2, 1, 30, 100}})
	}
	// These dictionaries take every length around a multiple of the alignment.
	for axes := range 25 {
		for _, last := range []int{1, 10, 100} {
			shape := []int{2}
			for range axes {
				shape = append(shape, 1)
			}
			headers = append(headers, Header{Shape: append(shape, last)})
		}
	}
	return headers
}

func TestAgreesWithNumPy(t *testing.T) {
	headers, script := sampleHeaders(), savePrelude
	for i, h := range headers {
		script += fmt.Sprintf("save(%d, '%v', '%v', '%v', %s)\n", i, h.Element, h.BigEndian, h.Fortran, shapeTuple(h.Shape))
	}
	read := runNumPy(t, script)
	for i, h := range headers {
		if !bytes.HasPrefix(read(fmt.Sprint(i, ".v1")), h.Marshal()) {
			t.Errorf("NumPy does not write %q", h.Marshal())
		}
		for version := 1; version <= 3; version++ {
			var got bytes.Buffer
			err := h.WriteCOrder(&got, wantHeader(t, read(fmt.Sprint(i, ".v", version)), h))
			if err != nil || !bytes.Equal(got.Bytes(), read(fmt.Sprint(i, ".c"))) {
				t.Errorf("%+v: the data differs from NumPy's C order (error %v)", h, err)
			}
		}
	}
}
