package xlatree

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

// maxIndirections bounds a chain of names and loads, which may be a cycle.
const maxIndirections = 32

// maxWork bounds the number of expressions and string bytes that are evaluated. A file in which each name
// uses the previous one twice would otherwise take exponential time.
const maxWork = 4 << 20

// A constant is the value of a Starlark expression that is plain data. Only the field of its kind is
// set. A struct is read as a dictionary, and None as an empty string.
type constant struct {
	text string
	list []constant
	dict map[string]constant
}

func (c constant) isString() bool { return c.list == nil && c.dict == nil }

// MarshalJSON lets encoding/json check a constant's shape and copy it into a Go struct.
func (c constant) MarshalJSON() ([]byte, error) {
	switch {
	case c.list != nil:
		return json.Marshal(c.list)
	case c.dict != nil:
		return json.Marshal(c.dict)
	}
	return json.Marshal(c.text)
}

// evaluator evaluates the plain data in one directory's .bzl files: literals, structs, sums, and names
// for them. It runs no function, so it is safe on any tree.
type evaluator struct {
	tree Tree
	dir  string
	work *int
}

// A scope is a parsed file. depth counts the names and loads that led to it.
type scope struct {
	evaluator
	file  *build.File
	depth int
}

// evaluateGlobal evaluates a global name of the file base in the directory.
func (c evaluator) evaluateGlobal(base, name string, depth int) (constant, error) {
	file := path.Join(c.dir, base)
	text := c.tree(file)
	*c.work += len(text) / 8
	parsed, err := build.ParseBzl(file, []byte(text))
	if err != nil {
		return constant{}, err
	}
	return scope{c, parsed, depth}.lookUp(name)
}

func (s scope) lookUp(name string) (constant, error) {
	if s.depth++; s.depth > maxIndirections {
		return constant{}, fmt.Errorf("%s: %s is defined by itself", s.file.Path, name)
	}
	for _, statement := range s.file.Stmt {
		switch x := statement.(type) {
		case *build.AssignExpr:
			if ident, ok := x.LHS.(*build.Ident); ok && ident.Name == name {
				return s.evaluate(x.RHS)
			}
		case *build.LoadStmt:
			for i, local := range x.To {
				if local.Name == name {
					return s.evaluateGlobal(labels.Parse(x.Module.Value).Target, x.From[i].Name, s.depth)
				}
			}
		}
	}
	return constant{}, fmt.Errorf("%s does not define %s", s.file.Path, name)
}

func (s scope) evaluate(x build.Expr) (constant, error) {
	if *s.work++; *s.work > maxWork {
		return constant{}, fmt.Errorf("%s: its names expand to more data than the limit of %d MiB", s.file.Path, maxWork>>20)
	}
	switch x := x.(type) {
	case *build.StringExpr:
		*s.work += len(x.Value)
		return constant{text: x.Value}, nil
	case *build.ParenExpr:
		return s.evaluate(x.X)
	case *build.Ident:
		if x.Name == "None" {
			return constant{}, nil
		}
		return s.lookUp(x.Name)
	case *build.ListExpr:
		items, err := s.list(x.List)
		return constant{list: items}, err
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
	return constant{}, s.notData(x)
}

func (s scope) notData(x build.Expr) error {
	start, _ := x.Span()
	return fmt.Errorf("%s:%d: this is not plain data", s.file.Path, start.Line)
}

func (s scope) list(items []build.Expr) ([]constant, error) {
	values := make([]constant, len(items))
	for i, item := range items {
		var err error
		if values[i], err = s.evaluate(item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s scope) fields(whole build.Expr, keys, values []build.Expr) (constant, error) {
	all, err := s.list(append(keys, values...))
	if err != nil {
		return constant{}, err
	}
	fields := map[string]constant{}
	for i := range keys {
		if !all[i].isString() {
			return constant{}, s.notData(whole)
		}
		fields[all[i].text] = all[len(keys)+i]
	}
	return constant{dict: fields}, nil
}

func (s scope) structure(call *build.CallExpr) (constant, error) {
	if function, ok := call.X.(*build.Ident); !ok || function.Name != "struct" {
		return constant{}, s.notData(call)
	}
	var keys, values []build.Expr
	for _, arg := range call.List {
		assign, ok := arg.(*build.AssignExpr)
		if !ok {
			return constant{}, s.notData(arg)
		}
		keys, values = append(keys, &build.StringExpr{Value: build.FormatString(assign.LHS)}), append(values, assign.RHS)
	}
	return s.fields(call, keys, values)
}

func (s scope) sum(x *build.BinaryExpr) (constant, error) {
	terms, err := s.list([]build.Expr{x.X, x.Y})
	if err != nil {
		return constant{}, err
	}
	switch left, right := terms[0], terms[1]; {
	case x.Op == "+" && left.isString() && right.isString():
		return constant{text: left.text + right.text}, nil
	case x.Op == "+" && left.list != nil && right.list != nil:
		return constant{list: append(left.list, right.list...)}, nil
	}
	return constant{}, s.notData(x)
}
