package mcpclient

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"
)

// The core keeps its type to itself. A field that record lacked would be dropped without a word.
func TestARecordHasEveryFieldOfTheCoresLaunch(t *testing.T) {
	const source = "../../../shared/internal/mcp/config.go"
	file, err := parser.ParseFile(gotoken.NewFileSet(), source, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var launch []*ast.Field
	for node := range ast.Preorder(file) {
		if spec, is := node.(*ast.TypeSpec); is && spec.Name.Name == "launch" {
			launch = spec.Type.(*ast.StructType).Fields.List
		}
	}
	if len(launch) == 0 {
		t.Fatalf("%s has no type launch", source)
	}
	for _, field := range launch {
		name, kind, tag := field.Names[0].Name, types.ExprString(field.Type), strings.Trim(field.Tag.Value, "`")
		if own, has := reflect.TypeFor[record]().FieldByName(name); !has || own.Type.String() != kind || string(own.Tag) != tag {
			t.Errorf("record lacks the field %s %s `%s`", name, kind, tag)
		}
	}
}
