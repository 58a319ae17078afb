package main

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// arrange puts a command's flags before its arguments, where urfave/cli looks for them.
func arrange(app *cli.App, argv []string) []string {
	if isMountHelper(app, argv) {
		argv = slices.Concat(argv[:1], []string{"mount"}, withoutDefaultRW(argv[1:]))
	}
	if len(argv) < 2 || app.Command(argv[1]) == nil {
		return argv
	}
	command := app.Command(argv[1])
	var flags, arguments []string
	for rest := argv[2:]; len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		if word == "--" {
			arguments = append(arguments, rest[1:]...)
			break
		}
		if len(word) < 2 || word[0] != '-' {
			arguments = append(arguments, word)
			continue
		}
		if word == "-h" || word == "--help" {
			return []string{argv[0], "help", command.Name}
		}
		if flags = append(flags, word); takesValue(command, strings.TrimLeft(word, "-")) {
			if len(rest) == 1 { // the parser says that the value is missing
				return slices.Concat(argv[:2], flags)
			}
			rest = rest[1:]
			flags = append(flags, rest[0])
		}
	}
	return slices.Concat(argv[:2], flags, []string{"--"}, arguments)
}

// isMountHelper recognises how mount(8) runs a file system: qiofs FILE DIR -o OPTIONS.
func isMountHelper(app *cli.App, argv []string) bool {
	return strings.HasPrefix(filepath.Base(argv[0]), "mount.") && (len(argv) < 2 || argv[1] != "mount") ||
		len(argv) > 3 && app.Command(argv[1]) == nil && slices.Contains(argv[3:], "-o")
}

// withoutDefaultRW drops the rw that mount(8) passes whenever it is not told ro.
// It says nothing of what the user wants: the option writable does.
func withoutDefaultRW(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		if args[i-1] == "-o" {
			args[i] = strings.Join(slices.DeleteFunc(strings.Split(args[i], ","), func(option string) bool { return option == "rw" }), ",")
		}
	}
	return args
}

func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

func takesValue(command *cli.Command, name string) bool {
	flag := findFlag(command, name)
	return flag != nil && flag.TakesValue()
}

// These are for mount(8) itself, or are what a FUSE mount does anyway.
var ignoredMountOptions = strings.Fields(`defaults auto noauto user users nouser owner group nofail _netdev
	dev nodev suid nosuid exec noexec atime noatime relatime nodiratime strictatime lazytime async default_permissions`)

// applyMountOptions sets flags from -o lists such as ro,order=even-odd,grid=1,1,2,2.
func applyMountOptions(c *cli.Context) error {
	var options []string
	for word := range strings.SplitSeq(strings.Join(c.StringSlice("o"), ","), ",") {
		if word != "" && word[0] >= '0' && word[0] <= '9' && len(options) > 0 {
			options[len(options)-1] += "," + word // the next of some extents
		} else if word != "" {
			options = append(options, word)
		}
	}
	for _, option := range options {
		name, value, hasValue := strings.Cut(option, "=")
		if slices.Contains(ignoredMountOptions, name) || strings.HasPrefix(name, "x-") || name == "comment" {
			continue
		}
		if name = strings.ReplaceAll(name, "_", "-"); name == "ro" || name == "writable" {
			name, value, hasValue = "rw", strconv.FormatBool(name == "writable"), true
		}
		if flag := findFlag(c.Command, name); flag == nil || name == "o" {
			return usagef(c, "there is no mount option %q", option)
		} else if !hasValue && flag.TakesValue() {
			return usagef(c, "the mount option %s needs a value, as in %[1]s=VALUE", name)
		} else if !hasValue {
			value = "true"
		}
		if err := c.Set(name, value); err != nil {
			return usagef(c, "the mount option %q: %v", option, err)
		}
	}
	return nil
}
