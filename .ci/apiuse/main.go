// Command apiuse prints a Go file that uses every exported name, field and
// method of some packages, each with its exact type. If the file that it prints
// for an old commit still compiles, no caller of that commit is broken.
//
// apidiff does not look behind an alias of another package's type. The compiler does.
//
//	apiuse PACKAGE...
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	packages := importer.ForCompiler(token.NewFileSet(), "gc", exportData)
	file := goFile{imports: map[string]string{}}
	for _, path := range os.Args[1:] {
		pkg, err := packages.Import(path)
		if err != nil {
			log.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				file.use(pkg.Scope().Lookup(name))
			}
		}
	}
	fmt.Println("package uses")
	for _, path := range slices.Sorted(maps.Keys(file.imports)) {
		fmt.Printf("import %s %q\n", file.imports[path], path)
	}
	fmt.Print(file.body.String())
}

// exportData opens what the compiler knows of a package.
func exportData(path string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path)
	list.Stderr = os.Stderr
	name, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(name)))
}

// A goFile collects declarations, and the imports that they need.
type goFile struct {
	imports map[string]string // names by path
	body    strings.Builder
}

func (f *goFile) importName(pkg *types.Package) string {
	f.imports[pkg.Path()] = pkg.Name()
	return pkg.Name()
}

func (f *goFile) spell(t types.Type) string { return types.TypeString(t, f.importName) }

// declare adds one function. Its line directive makes the compiler name the subject in an error.
func (f *goFile) declare(subject string, generic *types.TypeParamList, format string, args ...any) {
	var parameters []string
	for p := range generic.TypeParams() {
		parameters = append(parameters, f.spell(p)+" "+f.spell(p.Constraint()))
	}
	fmt.Fprintf(&f.body, "//line %s:1\nfunc _%s() { %s }\n", subject, bracket(parameters), fmt.Sprintf(format, args...))
}

// instance spells a generic name with its own parameters as arguments.
func (f *goFile) instance(name string, generic *types.TypeParamList) string {
	var arguments []string
	for p := range generic.TypeParams() {
		arguments = append(arguments, f.spell(p))
	}
	return name + bracket(arguments)
}

func bracket(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// signature spells a function's type without its receiver and type parameters.
func (f *goFile) signature(s *types.Signature) string {
	return f.spell(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic()))
}

// unnamed drops the names of parameters, some of which the compiler made up.
func unnamed(list *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range list.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(variables...)
}

func (f *goFile) use(object types.Object) {
	name := f.importName(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		// A changed value makes the two keys equal, which does not compile.
		f.declare(name, nil, "const same = %s == %s; _ = map[bool]int{false: 0, same: 1}; v := %[1]s; var _ *%[3]s = &v",
			name, object.Val().ExactString(), f.spell(types.Default(object.Type())))
	case *types.Var:
		f.declare(name, nil, "var _ *%s = &%s", f.spell(object.Type()), name)
	case *types.Func:
		generic := object.Signature().TypeParams()
		f.declare(name, generic, "var _ %s = %s", f.signature(object.Signature()), f.instance(name, generic))
	case *types.TypeName:
		f.useType(name, types.Unalias(object.Type()))
	}
}

func (f *goFile) useType(name string, t types.Type) {
	var generic *types.TypeParamList
	if named, isNamed := t.(*types.Named); isNamed {
		generic = named.TypeParams()
	}
	self := f.instance(name, generic)
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		f.useFields(name, self, generic, underlying)
	case *types.Interface:
		// An added method breaks those who implement the interface, if others can.
		if !slices.ContainsFunc(slices.Collect(underlying.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			f.declare(name, generic, "type today[T %s] struct{}; type _[T %s] today[T]", self, f.spell(underlying))
		}
		if !underlying.IsMethodSet() { // a constraint, which has no values
			return
		}
	default:
		f.declare(name, generic, "_ = (*%s)((*%s)(nil))", f.spell(underlying), self)
	}
	if types.Comparable(t) {
		f.declare(name, generic, "var _ map[%s]bool", self)
	}
	for receiver, methods := range map[string]*types.MethodSet{self: types.NewMethodSet(t), "*" + self: types.NewMethodSet(types.NewPointer(t))} {
		for method := range methods.Methods() {
			if method.Obj().Exported() {
				f.declare(name+"."+method.Obj().Name(), generic, "var _ interface{ %s%s } = *new(%s)",
					method.Obj().Name(), strings.TrimPrefix(f.signature(method.Type().(*types.Signature)), "func"), receiver)
			}
		}
	}
}

// useFields also uses the fields that embedded structs promote.
func (f *goFile) useFields(name, self string, generic *types.TypeParamList, s *types.Struct) {
	for field := range s.Fields() {
		if field.Exported() {
			f.declare(name+"."+field.Name(), generic, "var _ *%s = &new(%s).%s", f.spell(field.Type()), self, field.Name())
		}
		if inner, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() {
			f.useFields(name, self, generic, inner)
		}
	}
}
