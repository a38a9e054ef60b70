package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	worded "github.com/nodedrain/nodedrain/internal/text/findings"
)

func findings(_ context.Context, p *page) error {
	p.text("# Findings")
	p.text("The values of `reason` in the output of [`check`](../guides/check.md), and in a NodeDrain's `status.report.findings`.")
	if err := constants(p, "findings.go", "Reason"); err != nil {
		return err
	}
	p.text("## Local volumes")
	p.text("The evidence on which an emptyDir or a hostPath is taken to hold data, or not to.")
	p.table("Reason", "Meaning")
	for _, reason := range slices.Sorted(maps.Keys(worded.VolumeReasons)) {
		p.row(code(string(reason)), text.Sentence(worded.VolumeReasons[reason]))
	}
	return nil
}

func reasonsPage(_ context.Context, p *page) error {
	p.text("# Conditions and reasons")
	p.text("The words in a status that programs can branch on. Messages are for people, and may change.")
	if err := constants(p, "reasons.go", "Value"); err != nil {
		return err
	}
	p.text("## Who hears of a wait")
	p.text("A drain that has started becomes `Degraded` after the timeout, whatever it waits for. A queued drain whose reason is not in this table only needs time.")
	p.table("Reason", "`status` lists it at once", "`Stalled` at once", "A queued drain times out", "Fix")
	yes := map[bool]string{true: "yes"}
	for _, reason := range reasons.All() {
		if info := reasons.Of(reason); info.NeedsPerson || info.Fix != "" || info.TimesOutIfSick {
			timesOut := yes[info.TimesOut]
			if info.TimesOutIfSick {
				timesOut = "only a trigger's"
			}
			p.row(code(string(reason)), yes[info.NeedsPerson], yes[info.Stalls], timesOut, text.Sentence(info.Fix))
		}
	}
	return nil
}

// constants makes a table of each group of constants in a file of the API, from their comments.
func constants(p *page, name, column string) error {
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, "pkg", "api", "v1", name), nil, parser.ParseComments)
	if err != nil {
		return err
	}
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		heading, more, _ := strings.Cut(oneLine(group.Doc.Text())+" ", ". ")
		p.text("## %s", heading)
		if more != "" {
			p.text("%s", strings.TrimSpace(more))
		}
		p.table(column, "Meaning")
		for _, spec := range group.Specs {
			constant := spec.(*ast.ValueSpec)
			meaning, documented := strings.CutPrefix(constant.Doc.Text(), constant.Names[0].Name+" ")
			if !documented {
				return fmt.Errorf("%s has no comment that starts with its name", constant.Names[0])
			}
			meaning = strings.TrimPrefix(strings.TrimPrefix(oneLine(meaning), "means that "), "is ")
			p.row(code(strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)), text.Sentence(meaning))
		}
	}
	return nil
}
