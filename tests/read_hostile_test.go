package tests

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const readNasty = "\x1b[2J\x1b]0;title\x07\u009b31m\x9b\x7f\r\"\\"

// readHostileFile has control codes in its name, record types, datatype and user XML.
func readHostileFile(t *testing.T, dir string) (name string) {
	frames := readFramesOf(read(t, readWithFixture(t, dir), "f.scidac"))
	frames[1].data, frames[3].data = readNasty, "<a>"+readNasty+"</a>"
	frames[2].data = strings.Replace(frames[2].data, "USQCD_D3_ColorMatrix", "A"+readNasty+"\n\tB", 1)
	frames[6].data = strings.Replace(frames[6].data, "<typesize>", "<typesize>"+readNasty, 1)
	for _, kind := range []string{"../../escape", "/", "..", "", "a\nb", readNasty, strings.Repeat("é", 64)} {
		frames = append(frames, readFrame{kind, readNasty})
	}
	readWriteFrames(t, dir+"/hostile\x1b[2J", frames...)
	return "hostile\x1b[2J"
}

func readMustBePlain(t *testing.T, what, text string) {
	t.Helper()
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
		t.Errorf("%s: expected plain text, found %q", what, text)
	}
}

func TestReadHostileTextStaysInTheTree(t *testing.T) {
	dir := workDir(t)
	point := mount(t, dir, readHostileFile(t, dir), "mnt", "--log-file", "log")
	entries, err := os.ReadDir(point + "/raw")
	must(t, err)
	if len(entries) != 14+7 {
		t.Fatalf("expected 21 physical records, found %v", entries)
	}
	safe := regexp.MustCompile(`^\d{4}\.[\w.+-]+$`)
	for _, entry := range entries[14:] {
		if !safe.MatchString(entry.Name()) {
			t.Errorf("unsafe name %q", entry.Name())
		}
		readMustEqual(t, entry.Name(), read(t, point, "raw", entry.Name()), readNasty)
	}
	readMustEqual(t, "file.xml", read(t, point, "file.xml"), readNasty)
	mustSay(t, readInfoOf(t, point).Records[0].Datatype, "[2J")
	for _, name := range []string{"info.json", "status", "records/0000/binx.xml", "../log"} {
		readMustBePlain(t, name, string(read(t, point, name)))
	}
}

func TestReadHostileTextOnATerminal(t *testing.T) {
	dir := t.TempDir()
	name := readHostileFile(t, dir)
	sh(t, dir, "head -c -8 hostile* > cut")
	for _, line := range []string{
		"ls host*", "ls --json host*", "ls cut", "cat host* file.xml", "cat host* records/0000/record.xml", "cat host* status",
		"cat host* raw/0016...", "cat host* nothing", "verify . 2>/dev/null", "verify --json . 2>/dev/null",
	} {
		readMustBePlain(t, line, commandOnTerminal(t, dir, "qiofs "+line))
	}
	readMustBePlain(t, "the notes of convert", try(t, dir, qiofs, "convert", "--salvage", name, "out").stderr)
	if text := try(t, dir, qiofs, "verify", "--json", ".").stdout; !json.Valid([]byte(text)) {
		t.Errorf("invalid JSON:\n%s", text)
	}
	if screen := commandOnTerminal(t, dir, "qiofs verify host*"); strings.Contains(screen, "\x1b[2J") {
		t.Errorf("the progress bar passed a control code on: %q", screen)
	}
	readMustEqual(t, "XML into a pipe", run(t, dir, qiofs, "cat", name, "file.xml"), readNasty)
}
