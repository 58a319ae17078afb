package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var recipeBlock = regexp.MustCompile("```sh\n([^`]*)```\n\nOutput:\n\n```text\n([^`]*)```")

// recipeDir has what the recipes start from: a unit gauge field, and the examples' sources.
func recipeDir(t *testing.T) string {
	dir := workDir(t)
	writeUnitLinks(t, filepath.Join(dir, "conf.ildg"))
	must(t, os.CopyFS(dir, os.DirFS("../docs/examples")))
	return dir
}

// runRecipe skips the test if a program is missing, since each recipe builds on the last.
func runRecipe(t *testing.T, dir, script, want string) {
	t.Helper()
	settings := "export " + strings.Join(jobMPI, " ") + "\n"
	for _, program := range regexp.MustCompile(`(?m)^\s*(cc|mpicc|mpirun|python3) `).FindAllStringSubmatch(script, -1) {
		if program[1] == "python3" {
			settings += "python3() { command '" + python(t) + "' \"$@\"; }\n"
		} else {
			needPrograms(t, program[1])
		}
	}
	if got := sh(t, dir, settings+script); got != want {
		t.Fatalf("%s\nexpected\n%s\nfound\n%s", script, want, got)
	}
}

func TestRecipes(t *testing.T) {
	dir, page := recipeDir(t), string(read(t, "../docs/reading.md"))
	recipes := recipeBlock.FindAllStringSubmatch(page, -1)
	if blocks := strings.Count(page, "```sh"); len(recipes) != blocks || blocks == 0 {
		t.Fatalf("the page has %d blocks, but %d with an output", blocks, len(recipes))
	}
	for _, recipe := range recipes {
		runRecipe(t, dir, recipe[1], recipe[2])
	}
}

func TestExamplesThatWrite(t *testing.T) {
	dir := recipeDir(t)
	runRecipe(t, dir, `
		mv conf.ildg unit.ildg
		mpicc -o put_node put_node.c
		mpirun -n 4 ./put_node trajectory100 > /dev/null
		cmp <(qiofs cat conf.ildg records/0000/payload) <(qiofs cat unit.ildg records/0000/payload)
		qiofs verify conf.ildg`, "conf.ildg: ok, 1 of 1 record verified\n")
	runRecipe(t, dir, `
		mpicc -o write_slices write_slices.c
		qiofs mount nodes.scidac out --create --dims 4,4,4,8
		mkdir out/records/node
		echo '<info>the node of each site</info>' > out/records/node/record.xml
		qiofs binx --dims 4,4,4,8 --type real --order even-odd --grid 1,1,2,2 > out/records/node/binx.xml
		mpirun -n 4 ./write_slices out/records/node/payload 128
		qiofs unmount out
		qiofs cat nodes.scidac npy/0.npy -o nodes.npy
		python3 -c 'import numpy as np; print(np.load("nodes.npy")[::4, :, 0, 0])'`, "[[0. 0. 1. 1.]\n [2. 2. 3. 3.]]\n")
}
