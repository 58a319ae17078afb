package fusefs

import (
	"os"
	"testing"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

func TestAMountPointMayNotHideWhatTheServerNeeds(t *testing.T) {
	dir := t.TempDir()
	point := mountPoint{dir: host.Resolve(dir) + "/a/b"}
	if point.prepare(dir+"/file", dir+"/a/b/cache") == nil {
		t.Error("a cache inside the mount was accepted")
	}
	if err := point.prepare(dir+"/file", ""); err != nil {
		t.Fatal(err)
	}
	point.remove()
	if left, err := os.ReadDir(dir); err != nil || len(left) != 0 {
		t.Errorf("left %v: %v", left, err)
	}
}
