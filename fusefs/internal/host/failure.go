package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/report/advice"
)

// ExplainMountFailure finds the cause of a failed mount at dir, and its cure.
func ExplainMountFailure(err error, dir string, allowOther bool) error {
	err = errors.New(strings.TrimSpace(err.Error())) // go-fuse ends some with a newline
	device, deviceErr := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if deviceErr == nil {
		device.Close()
	}
	helper, helperErr := fusermount()
	switch forbidden := forbiddenType(helper, dir); {
	case forbidden != "":
		return fmt.Errorf("the directory is on %s, and fusermount allows no mount points on that file system (nor on BeeGFS or Cray's DVS): "+
			"choose one on a local disk, such as under /tmp or /dev/shm; the lattice file can stay where it is", forbidden)
	case errors.Is(deviceErr, os.ErrNotExist):
		err = fmt.Errorf("/dev/fuse is missing: run `sudo modprobe fuse`, or %v", advice.EnableFUSE)
	case helperErr != nil:
		err = helperErr
	case deviceErr != nil:
		err = fmt.Errorf("%w: ask for it to be given mode 0666", deviceErr)
	case allowOther:
		return fmt.Errorf("%w; %v needs the line user_allow_other in /etc/fuse.conf", err, advice.AllowOther)
	default:
		err = fmt.Errorf("%w; you need write access to the directory; if this is a container, %v", err, advice.EnableFUSE)
	}
	return fmt.Errorf("%w; %v", err, advice.WithoutMount)
}

var typeRefusal = regexp.MustCompile(`filesystem type (0x[0-9a-f]+) is forbidden`)

// forbiddenType names the file system of dir, if fusermount mounts over none of that type.
// Its list differs from one version to the next, so it is asked, with an option that makes it stop short of mounting.
func forbiddenType(helper, dir string) string {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return ""
	}
	syscall.Close(pair[0])
	probe := exec.Command(helper, "-o", "no_such_option", "--", dir)
	probe.Env, probe.ExtraFiles = []string{"_FUSE_COMMFD=3"}, []*os.File{os.NewFile(uintptr(pair[1]), "socket")}
	defer probe.ExtraFiles[0].Close()
	output, _ := probe.CombinedOutput() // it always fails
	refusal := typeRefusal.FindSubmatch(output)
	if refusal == nil {
		return ""
	} else if string(refusal[1]) == "0x19830326" {
		return "BeeGFS"
	}
	return cmp.Or(typeAt(dir), string(refusal[1]))
}

// CheckDevice makes sure that a path such as /dev/fd/3 is an open /dev/fuse.
func CheckDevice(path string) error {
	const fuseDevice = 10<<8 | 229 // its major and minor numbers
	var stat syscall.Stat_t
	fd, err := strconv.Atoi(filepath.Base(path)) // a container may have no /dev/fd
	if err != nil || syscall.Fstat(fd, &stat) != nil || stat.Rdev != fuseDevice {
		return fmt.Errorf("%s: expected an open /dev/fuse that the calling program has mounted, as Apptainer does", path)
	}
	return nil
}
