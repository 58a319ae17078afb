package cmdline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/fusefs"
)

// An SELinux label may hold commas, and is then quoted.
var mountOptionWord = regexp.MustCompile(`(?:"[^"]*"|[^,])+`)

// splitMountOptions cuts a list such as ro,grid=1,1,2,2 into its options.
func splitMountOptions(list string) (options []string) {
	for _, word := range mountOptionWord.FindAllString(list, -1) {
		if word[0] >= '0' && word[0] <= '9' && len(options) > 0 {
			options[len(options)-1] += "," + word // the next of some extents
		} else {
			options = append(options, word)
		}
	}
	return options
}

// These are for mount(8) itself, or are what a FUSE mount does anyway.
var ignoredMountOptions = strings.Fields(`defaults auto noauto user users nouser owner group nofail _netdev comment
	dev nodev suid nosuid atime noatime relatime norelatime diratime nodiratime strictatime nostrictatime lazytime nolazytime
	dirsync iversion noiversion nomand nosymfollow silent loud default_permissions`)

// MountOptions is what -o says beyond the flags of the command.
type MountOptions struct {
	System  fusefs.SystemOptions
	Fake    bool     // check the arguments, and mount nothing
	Unknown []string // passed over, under -s
}

var errNoSuchOption = errors.New("no such option")

// ApplyMountOptions sets flags from -o lists such as ro,order=even-odd,grid=1,1,2,2.
func ApplyMountOptions(c *cli.Context) (listed MountOptions, _ error) {
	for _, option := range splitMountOptions(strings.Join(c.StringSlice("o"), ",")) {
		switch err := listed.apply(c, option); {
		case errors.Is(err, errNoSuchOption) && c.Bool("s"):
			listed.Unknown = append(listed.Unknown, option)
		case errors.Is(err, errNoSuchOption):
			return listed, fmt.Errorf("there is no mount option %q", option)
		case err != nil:
			return listed, fmt.Errorf("the mount option %q: %w", option, err)
		}
	}
	return listed, nil
}

func (o *MountOptions) apply(c *cli.Context, option string) (err error) {
	name, value, hasValue := strings.Cut(option, "=")
	if slices.Contains(ignoredMountOptions, name) || strings.HasPrefix(strings.ToLower(name), "x-") {
		return nil
	}
	name, value = strings.ReplaceAll(name, "_", "-"), strings.Trim(value, `"`)
	switch option = strings.ReplaceAll(option, "_", "-"); {
	case option == "exec" || option == "noexec":
		o.System.NoExec = option == "noexec"
	case option == "sync" || option == "async":
		o.System.Sync = option == "sync"
	case option == "auto-unmount":
		o.System.AutoUnmount = true
	case option == "fake":
		o.Fake = true
	case option == "ro" || option == "writable":
		err = c.Set("rw", strconv.FormatBool(option == "writable"))
	case name == "uid":
		o.System.UID, err = parseID(value)
	case name == "gid":
		o.System.GID, err = parseID(value)
	case name == "context" && value != "":
		o.System.Context = value
	default:
		err = setFlag(c, name, value, hasValue)
	}
	return err
}

// parseID takes only numbers: mount(8) has turned a name into one.
func parseID(text string) (*uint32, error) {
	id, err := strconv.ParseUint(text, 10, 32)
	if err != nil || id == 1<<32-1 { // the last stands for nobody at all
		return nil, errors.New("expected a number, such as `id -u` prints")
	}
	return new(uint32(id)), nil
}

func setFlag(c *cli.Context, name, value string, hasValue bool) error {
	switch flag := findFlag(c.Command, name); {
	case flag == nil || name == "o" || name == "run":
		return errNoSuchOption
	case hasValue:
		return c.Set(name, value)
	case flag.TakesValue():
		return fmt.Errorf("it needs a value, as in %s=VALUE", name)
	default:
		return c.Set(name, "true")
	}
}
