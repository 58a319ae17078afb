package cmdline

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// isMountHelper recognises how mount(8) runs a file system: qiofs FILE DIR [-sfnv] -o OPTIONS.
func isMountHelper(app *cli.App, argv []string) bool {
	namedAsHelper := strings.HasPrefix(filepath.Base(argv[0]), "mount.") && (len(argv) < 2 || argv[1] != "mount")
	calledAsHelper := len(argv) > 3 && app.Command(argv[1]) == nil && slices.Contains(argv[3:], "-o")
	return namedAsHelper || calledAsHelper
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
