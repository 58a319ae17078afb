package tests

import (
	"regexp"
	"strings"
	"testing"
)

var commandNames = strings.Fields("mount unmount ls cat verify stats diff qcdml put rm convert bake binx demo completion man")

func TestCommandUsageErrors(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	for line, phrase := range map[string]string{
		"": "name a command", "frob": `no command "frob"`, "--frob": "frob", "help frob": "frob",
		"ls": "FILE", "ls a b --raw": "one file", "ls f.scidac --frob": "frob", "ls f.scidac --grid": "needs an argument",
		"ls f.scidac --order odd": "lex or even-odd", "ls f.scidac --grid 1,0,1,1": "--grid", "ls f.scidac --precision 16": "32 or 64",
		"ls f.scidac --byte-order middle": "big", "ls f.scidac --dims 99999999999,99999999999": "--dims",
		"cat f.scidac": "FILE PATH", "cat f.scidac status --node x": "node", "verify": "FILE...", "unmount": "DIR", "demo now": "now",
		"mount": "FILE", "mount new mnt --create": "--dims", "mount f.scidac mnt --truncate": "--create", "mount f.scidac mnt --ildg": "--create",
		"convert f.scidac": "IN... OUT", "convert f.scidac out --format tar": "lime or dime", "convert f.scidac out --chunk 0": "--chunk",
		"convert f.scidac out --chunk 1024": "DIME", "convert f.scidac out --order even-odd": "--file-order native",
		"bake f.scidac first out": "number of a record", "completion csh": "bash",
		"binx": "--dims", "binx --dims 4,4 --type quark": "gauge", "binx --dims 4,4 --count 0": "--count", "binx --dims 4,4 --grid 3,1": "divide",
	} {
		if r := commandMustFail(t, dir, 2, line, phrase); r.stdout != "" {
			t.Errorf("qiofs %s: a usage error went to standard output: %s", line, r.stdout)
		}
	}
	readMustList(t, dir, "f.scidac")
}

func TestCommandFlagsGoAnywhere(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	for _, line := range []string{
		"cat --order even-odd --grid 1,3,1,2 f.scidac records/0000/payload",
		"cat f.scidac records/0000/payload --order=even-odd --grid=1,3,1,2 --no-verify",
		"cat --no-verify f.scidac --grid 1,3,1,2 records/0000/payload --order even-odd",
		"cat --order even-odd f.scidac --grid 1,3,1,2 -- records/0000/payload",
	} {
		readMustEqual(t, line, commandOutput(t, dir, line), readSplitGauge())
	}
}

func TestCommandSpellingsOfExtents(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	for _, separator := range []string{",", "x", ".", " "} {
		spell := strings.NewReplacer(",", separator).Replace
		readMustEqual(t, "binx", run(t, dir, qiofs, "binx", "--dims", spell("4,6,2,8"), "--grid", spell("1,3,1,2")),
			commandOutput(t, dir, "cat f.scidac records/0000/binx.xml --grid 1,3,1,2"))
	}
}

func TestCommandHelpAndVersion(t *testing.T) {
	mustSay(t, commandOutput(t, "/", "--version"), "qiofs version ")
	mustSay(t, commandOutput(t, "/", "--help"), append([]string{"Exit codes"}, commandNames...)...)
	for _, name := range commandNames {
		help := commandOutput(t, "/", name+" --help")
		if !regexp.MustCompile(`Example:\s+qiofs ` + name).MatchString(help) {
			t.Errorf("expected an example in:\n%s", help)
		}
		readMustEqual(t, "help "+name, commandOutput(t, "/", "help "+name), help)
		readMustEqual(t, name+" -h", commandOutput(t, "/", name+" argument -h"), help)
	}
}

func TestCommandDemoShowsEveryCommandForData(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	output := sh(t, dir, "TMPDIR=$PWD qiofs demo")
	for _, name := range strings.Fields("mount unmount ls cat verify stats diff qcdml put rm convert") {
		mustSay(t, output, "$ qiofs "+name+" ")
	}
	readMustList(t, dir, "")
}

func TestCommandManPage(t *testing.T) {
	needPrograms(t, "man")
	r := try(t, t.TempDir(), "bash", "-ec", "qiofs man > qiofs.1; MANWIDTH=200 man --warnings -l qiofs.1")
	readMustEqual(t, "warnings", r.stderr, "")
	mustSay(t, r.stdout, "QIOFS(1)", "SYNOPSIS", "Exit codes", "--grid EXTENTS", "qiofs mount gauge.ildg mnt --order even-odd")
	for _, name := range commandNames {
		mustSay(t, r.stdout, "\n   qiofs "+name)
		mustSay(t, r.stdout, regexp.MustCompile(`--[a-gi-z][a-z-]+`).FindAllString(commandOutput(t, "/", name+" --help"), -1)...)
	}
}

func TestCommandBashCompletion(t *testing.T) {
	for words, want := range map[string]string{
		"ver": "verify", "mount f --by": "--byte-order", "unmount --d": "--discard", "ls f": "",
		"qc": "qcdml", "put f - --j": "--job", "cat f --layout q": "qdp quda", "convert --format ne": "nersc",
	} {
		readMustEqual(t, words, sh(t, "/", `source <(qiofs completion bash); complete -p qiofs >/dev/null
COMP_WORDS=(qiofs `+words+`); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _qiofs || true; echo -n "${COMPREPLY[*]}"`), want)
	}
}

func TestCommandZshCompletion(t *testing.T) {
	needPrograms(t, "zsh")
	dir := readWithFixture(t, t.TempDir())
	// Completion runs only in the line editor, so zsh types at another on a terminal.
	mustSay(t, run(t, dir, "zsh", "-fc", `
qiofs completion zsh > _qiofs
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -uD; qiofs() { echo "<$*>" }; echo $((6 * 7))ready'
zpty -r shell seen '*42ready*'
zpty -w shell $'qiofs ver\t--js\tf.sc\t; exit'
zpty -r shell`), "<verify --json f.scidac>")
}
