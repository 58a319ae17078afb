package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/fusefs"
)

// isMountHelper recognises how mount(8) runs a file system: qiofs FILE DIR [-sfnv] -o OPTIONS.
func isMountHelper(app *cli.App, argv []string) bool {
	return strings.HasPrefix(filepath.Base(argv[0]), "mount.") && (len(argv) < 2 || argv[1] != "mount") ||
		len(argv) > 3 && app.Command(argv[1]) == nil && slices.Contains(argv[3:], "-o")
}

var helperSwitches = regexp.MustCompile(`^-[sfnv]+$`)

// fromMountHelper turns what mount(8) passes into arguments of the mount command.
func fromMountHelper(args []string) (ours []string) {
	for ; len(args) > 0; args = args[1:] {
		switch word := args[0]; {
		case word == "-t" && len(args) > 1: // the type, which is ours
			args = args[1:]
		case word == "-o" && len(args) > 1:
			args = args[1:]
			ours = append(ours, "-o", fromHelperOptions(args[0]))
		case helperSwitches.MatchString(word):
			for _, letter := range word[1:] {
				if letter == 'f' { // to mount(8) it is "fake", not "foreground"
					ours = append(ours, "-o", "fake")
				} else {
					ours = append(ours, "-"+string(letter))
				}
			}
		default:
			ours = append(ours, word)
		}
	}
	return ours
}

// fromHelperOptions undoes two habits of mount(8). It passes rw whenever it is not told ro, so only the
// option writable says that the user wants to write. And it puts ro first, though `mount -r` must overrule fstab.
func fromHelperOptions(list string) string {
	options := slices.DeleteFunc(splitMountOptions(list), func(o string) bool { return o == "rw" })
	if slices.Contains(options, "ro") {
		options = append(options, "ro")
	}
	return strings.Join(options, ",")
}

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

// mountOptions is what -o says beyond the flags of the command.
type mountOptions struct {
	system  fusefs.SystemOptions
	fake    bool     // check the arguments, and mount nothing
	unknown []string // passed over, under -s
}

var errNoSuchOption = errors.New("no such option")

// applyMountOptions sets flags from -o lists such as ro,order=even-odd,grid=1,1,2,2.
func applyMountOptions(c *cli.Context) (listed mountOptions, _ error) {
	for _, option := range splitMountOptions(strings.Join(c.StringSlice("o"), ",")) {
		switch err := listed.apply(c, option); {
		case errors.Is(err, errNoSuchOption) && c.Bool("s"):
			listed.unknown = append(listed.unknown, option)
		case errors.Is(err, errNoSuchOption):
			return listed, usagef(c, "there is no mount option %q", option)
		case err != nil:
			return listed, usagef(c, "the mount option %q: %v", option, err)
		}
	}
	return listed, nil
}

func (o *mountOptions) apply(c *cli.Context, option string) (err error) {
	name, value, hasValue := strings.Cut(option, "=")
	if slices.Contains(ignoredMountOptions, name) || strings.HasPrefix(strings.ToLower(name), "x-") {
		return nil
	}
	name, value = strings.ReplaceAll(name, "_", "-"), strings.Trim(value, `"`)
	switch option = strings.ReplaceAll(option, "_", "-"); {
	case option == "exec" || option == "noexec":
		o.system.NoExec = option == "noexec"
	case option == "sync" || option == "async":
		o.system.Sync = option == "sync"
	case option == "auto-unmount":
		o.system.AutoUnmount = true
	case option == "fake":
		o.fake = true
	case option == "ro" || option == "writable":
		err = c.Set("rw", strconv.FormatBool(option == "writable"))
	case name == "uid":
		o.system.UID, err = parseID(value)
	case name == "gid":
		o.system.GID, err = parseID(value)
	case name == "context" && value != "":
		o.system.Context = value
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
