package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A Go program that uses the library has no flags to offer, so only cmd may name them.
func TestTheLibraryNamesNoFlag(t *testing.T) {
	t.Parallel()
	flagOrCommand, files := regexp.MustCompile("[ \"`(]--[a-z]|`qiofs [a-z]"), token.NewFileSet()
	for _, root := range []string{"../codec", "../fusefs", "../lattice", "../records"} {
		must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for node := range ast.Preorder(file) {
				if text, isLiteral := node.(*ast.BasicLit); isLiteral && flagOrCommand.MatchString(text.Value) {
					t.Errorf("%v: %s", files.Position(text.Pos()), text.Value)
				}
			}
			return nil
		}))
	}
}
