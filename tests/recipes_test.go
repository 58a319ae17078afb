package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var recipeBlock = regexp.MustCompile("(?s)### ([^\n]+)\n.*?```sh\n(.*?)```\n\nOutput:\n\n```text\n(.*?)```")

func TestRecipes(t *testing.T) {
	dir, page := workDir(t), string(read(t, "../docs/recipes.md"))
	recipes := recipeBlock.FindAllStringSubmatch(page, -1)
	if blocks := len(regexp.MustCompile("```sh").FindAllString(page, -1)); len(recipes) != blocks || blocks == 0 {
		t.Fatalf("the page has %d blocks, but %d with a heading and an output", blocks, len(recipes))
	}
	examples, err := filepath.Abs("../docs/examples")
	must(t, err)
	t.Setenv("EXAMPLES", examples)
	for _, setting := range jobMPI {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	programs := regexp.MustCompile(`(?m)^(cc|mpicc|mpirun|python3) `)
	// Each recipe builds on the last, so the first that cannot run ends the test.
	for _, recipe := range recipes {
		title, script, want := recipe[1], recipe[2], recipe[3]
		for _, program := range programs.FindAllStringSubmatch(script, -1) {
			if program[1] != "python3" {
				needPrograms(t, program[1])
			} else if filepath.IsAbs(python(t)) {
				t.Setenv("PATH", filepath.Dir(qiofs)+":"+filepath.Dir(python(t))+":"+os.Getenv("PATH"))
			}
		}
		if got := sh(t, dir, script); got != want {
			t.Fatalf("%s: expected\n%s\nfound\n%s", title, want, got)
		}
	}
}
