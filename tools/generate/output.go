package main

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/explain"
	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/coordinator/notify"
)

const module = "github.com/nodedrain/nodedrain/"

var documents = []struct {
	heading string
	value   any
}{
	{"`check`", check.Report{}},
	{"`explain`", explain.Explanation{}},
	{"`plan`", plan.Plan{}},
	{"`run`, `roll`, `rollback`, `retire`, `watch`, and each of the `requests` of `list`", progress.Summary{}},
	{"`status`", overview.Overview{}},
	{"`report`", report.Report{}},
	{"`report --by-node`", report.ByNode{}},
	{"`doctor`", doctor.Report{}},
	{"A notification", notify.Message{}},
}

func outputPage(_ context.Context, p *page) error {
	p.text("# JSON output")
	p.text("What `-o json` and `-o yaml` print. Later releases may add fields, and change none. With `--dry-run`, a command prints the " +
		"DrainRequest that it would create. `version` prints `version`, `go` and `platform`.")
	for _, document := range documents {
		p.text("## %s", document.heading)
		p.table("Field", "Notes")
		if err := jsonFields(p, "", reflect.TypeOf(document.value), map[reflect.Type]bool{}); err != nil {
			return err
		}
	}
	return nil
}

// jsonFields goes into this module's own structs. within has those that it is inside of, since a cause has causes.
func jsonFields(p *page, prefix string, parent reflect.Type, within map[reflect.Type]bool) error {
	dir, isOwn := strings.CutPrefix(parent.PkgPath(), module)
	if !isOwn || parent.Kind() != reflect.Struct || within[parent] {
		return nil
	}
	within[parent] = true
	defer delete(within, parent)
	comments, err := fieldComments(dir, parent.Name())
	if err != nil {
		return err
	}
	for field := range parent.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner, path := field.Type, prefix+name
		for ; inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice; inner = inner.Elem() {
			if inner.Kind() == reflect.Slice {
				path += "[]"
			}
		}
		switch {
		case field.Anonymous && name == "":
		case name == "" || name == "-":
			continue
		default:
			p.row(code(path), comments[field.Name])
			path += "."
		}
		if err := jsonFields(p, path, inner, within); err != nil {
			return err
		}
	}
	return nil
}

// fieldComments leaves out the markers of the API's types.
func fieldComments(dir, typeName string) (map[string]string, error) {
	paths, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
	comments := map[string]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if spec, is := node.(*ast.TypeSpec); is && spec.Name.Name == typeName {
				for _, field := range spec.Type.(*ast.StructType).Fields.List {
					for _, name := range field.Names {
						comments[name.Name], _, _ = strings.Cut(field.Doc.Text(), "\n+")
					}
				}
			}
		}
	}
	return comments, err
}
