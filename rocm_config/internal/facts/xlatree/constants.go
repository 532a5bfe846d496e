package xlatree

import (
	"fmt"
	"path"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

// maxIndirections bounds a chain of names and loads, which may be a circle.
const maxIndirections = 32

// maxWork bounds the expressions read and the bytes of their strings, since names that repeat each other can double both on each line.
const maxWork = 4 << 20

// constants reads the data in one directory's .bzl files: strings, lists, dictionaries and structs,
// and names for them. A list is a []any, and a dictionary or a struct a map[string]any.
type constants struct {
	tree Tree
	dir  string
	work *int
}

// A scope is a parsed file, reached through so many names and loads.
type scope struct {
	constants
	file  *build.File
	depth int
}

// named returns the value that a file gives a name.
func (c constants) named(base, name string, depth int) (any, error) {
	file := path.Join(c.dir, base)
	text := c.tree(file)
	*c.work += len(text) / 8
	parsed, err := build.ParseBzl(file, []byte(text))
	if err != nil {
		return nil, err
	}
	return scope{c, parsed, depth}.lookUp(name)
}

func (s scope) lookUp(name string) (any, error) {
	if s.depth++; s.depth > maxIndirections {
		return nil, fmt.Errorf("%s: %s is defined by itself", s.file.Path, name)
	}
	for _, statement := range s.file.Stmt {
		switch x := statement.(type) {
		case *build.AssignExpr:
			if ident, ok := x.LHS.(*build.Ident); ok && ident.Name == name {
				return s.value(x.RHS)
			}
		case *build.LoadStmt:
			for i, local := range x.To {
				if local.Name == name {
					return s.named(labels.Parse(x.Module.Value).Target, x.From[i].Name, s.depth)
				}
			}
		}
	}
	return nil, fmt.Errorf("%s does not define %s", s.file.Path, name)
}

func (s scope) value(x build.Expr) (any, error) {
	if *s.work++; *s.work > maxWork {
		return nil, fmt.Errorf("%s: its names expand to more data than the limit of %d MiB", s.file.Path, maxWork>>20)
	}
	switch x := x.(type) {
	case *build.StringExpr:
		*s.work += len(x.Value)
		return x.Value, nil
	case *build.ParenExpr:
		return s.value(x.X)
	case *build.Ident:
		if x.Name == "None" {
			return "", nil
		}
		return s.lookUp(x.Name)
	case *build.ListExpr:
		return s.list(x.List)
	case *build.DictExpr:
		var keys, values []build.Expr
		for _, entry := range x.List {
			keys, values = append(keys, entry.Key), append(values, entry.Value)
		}
		return s.fields(x, keys, values)
	case *build.CallExpr:
		return s.structure(x)
	case *build.BinaryExpr:
		return s.sum(x)
	}
	return nil, s.notData(x)
}

func (s scope) notData(x build.Expr) error {
	start, _ := x.Span()
	return fmt.Errorf("%s:%d: this is not plain data", s.file.Path, start.Line)
}

func (s scope) list(items []build.Expr) ([]any, error) {
	values := make([]any, len(items))
	for i, item := range items {
		var err error
		if values[i], err = s.value(item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s scope) fields(whole build.Expr, keys, values []build.Expr) (any, error) {
	all, err := s.list(append(keys, values...))
	if err != nil {
		return nil, err
	}
	fields := map[string]any{}
	for i := range keys {
		key, ok := all[i].(string)
		if !ok {
			return nil, s.notData(whole)
		}
		fields[key] = all[len(keys)+i]
	}
	return fields, nil
}

func (s scope) structure(call *build.CallExpr) (any, error) {
	if function, ok := call.X.(*build.Ident); !ok || function.Name != "struct" {
		return nil, s.notData(call)
	}
	var keys, values []build.Expr
	for _, arg := range call.List {
		assign, ok := arg.(*build.AssignExpr)
		if !ok {
			return nil, s.notData(arg)
		}
		keys, values = append(keys, &build.StringExpr{Value: build.FormatString(assign.LHS)}), append(values, assign.RHS)
	}
	return s.fields(call, keys, values)
}

func (s scope) sum(x *build.BinaryExpr) (any, error) {
	terms, err := s.list([]build.Expr{x.X, x.Y})
	if err != nil {
		return nil, err
	}
	switch left := terms[0].(type) {
	case string:
		if right, ok := terms[1].(string); ok && x.Op == "+" {
			return left + right, nil
		}
	case []any:
		if right, ok := terms[1].([]any); ok && x.Op == "+" {
			return append(left, right...), nil
		}
	}
	return nil, s.notData(x)
}
