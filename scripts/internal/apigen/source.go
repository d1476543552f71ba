package apigen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// source holds what reflection cannot see, keyed by "package.Type".
type source struct {
	docs   map[string]string
	values map[string][]string
}

func readSource(root string) (source, error) {
	found := source{docs: map[string]string{}, values: map[string][]string{}}
	for _, pkg := range []string{"api", "transcript"} {
		if err := found.readPackage(filepath.Join(root, "shared", pkg)); err != nil {
			return source{}, err
		}
	}
	return found, nil
}

func (s source) readPackage(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") || strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				s.readGroup(file.Name.Name+".", group)
			}
		}
	}
	return nil
}

func (s source) readGroup(prefix string, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.docs[prefix+spec.Name.Name] = strings.Join(strings.Fields(group.Doc.Text()), " ")
		case *ast.ValueSpec:
			enum, typed := spec.Type.(*ast.Ident)
			if !typed || group.Tok != token.CONST {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				s.values[prefix+enum.Name] = append(s.values[prefix+enum.Name], literal.Value)
			}
		}
	}
}
