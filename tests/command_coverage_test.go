package tests

import (
	"regexp"
	"strings"
	"testing"
)

// The commands and flags come from --help, so one that is added cannot be forgotten.
func TestEveryCommandAndFlagIsDocumentedAndCompleted(t *testing.T) {
	t.Parallel()
	page, man := string(read(t, "../docs/commands.md")), strings.ReplaceAll(commandOutput(t, "/", "man"), `\-`, "-")
	bash, zsh, fish := commandOutput(t, "/", "completion bash"), commandOutput(t, "/", "completion zsh"), commandOutput(t, "/", "completion fish")
	_, list, _ := strings.Cut(commandOutput(t, "/", "--help"), "COMMANDS:")
	commands := regexp.MustCompile(`(?m)^   ([a-z]+)`).FindAllStringSubmatch(list, -1)
	if len(commands) < len(commandNames) {
		t.Fatalf("found only the commands %q", commands)
	}
	for _, command := range commands[:len(commands)-1] { // the last is help
		name := command[1]
		choices := regexp.MustCompile(`\t` + name + `\) choices=.*`)
		mustSay(t, page, "`"+name)
		for _, flag := range regexp.MustCompile(`(?m)^   --([a-z-]+)`).FindAllStringSubmatch(commandOutput(t, "/", name+" --help"), -1) {
			if !strings.Contains(page, "`--"+flag[1]+"`") {
				t.Errorf("docs/commands.md lacks --%s of %s", flag[1], name)
			}
			for _, text := range []string{man, choices.FindString(bash), choices.FindString(zsh)} {
				mustSay(t, text, "--"+flag[1])
			}
			mustSay(t, fish, "-l "+flag[1])
		}
	}
}
