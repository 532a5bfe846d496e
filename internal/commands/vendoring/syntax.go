package vendoring

import (
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// stringValue returns the value of a string literal, and "" for anything else.
func stringValue(x build.Expr) string {
	if literal, ok := x.(*build.StringExpr); ok {
		return literal.Value
	}
	return ""
}

// identName returns the name of an identifier, and "" for anything else.
func identName(x build.Expr) string {
	if ident, ok := x.(*build.Ident); ok {
		return ident.Name
	}
	return ""
}

// keyword returns a call's keyword argument, or nil.
func keyword(call *build.CallExpr, key string) build.Expr {
	for _, arg := range call.List {
		if assign, ok := arg.(*build.AssignExpr); ok && identName(assign.LHS) == key {
			return assign.RHS
		}
	}
	return nil
}

// argument returns the argument given by keyword or at that position, or nil.
func argument(call *build.CallExpr, key string, position int) build.Expr {
	if value := keyword(call, key); value != nil || position >= len(call.List) {
		return value
	}
	return call.List[position]
}

// A call is a function call, seen through maybe(function, ...).
type call struct {
	*build.CallExpr
	function string     // "" unless it is a plain name
	name     string     // the name argument, if it is a literal
	parent   build.Expr // the node that holds the call
}

func (s *source) calls() []call {
	var calls []call
	build.Walk(s.file, func(x build.Expr, stack []build.Expr) {
		expr, ok := x.(*build.CallExpr)
		if !ok {
			return
		}
		c := call{CallExpr: expr, function: identName(expr.X), parent: stack[len(stack)-1]}
		namePosition := 0
		if c.function == "maybe" {
			c.function, namePosition = identName(argument(expr, "repo_rule", 0)), 1
		}
		c.name = stringValue(argument(expr, "name", namePosition))
		calls = append(calls, c)
	})
	return calls
}

// callsTo returns the calls of the function with that local name.
func (s *source) callsTo(function string) []call {
	return slices.DeleteFunc(s.calls(), func(c call) bool { return c.function != function })
}

// block returns the statements among which the call stands, or nil if it is part of an expression.
func (c call) block() []build.Expr {
	var blocks [][]build.Expr
	switch parent := c.parent.(type) {
	case *build.File:
		blocks = append(blocks, parent.Stmt)
	case *build.DefStmt:
		blocks = append(blocks, parent.Body)
	case *build.ForStmt:
		blocks = append(blocks, parent.Body)
	case *build.IfStmt:
		blocks = append(blocks, parent.True, parent.False)
	}
	for _, block := range blocks {
		if slices.Contains(block, build.Expr(c.CallExpr)) {
			return withoutComments(block)
		}
	}
	return nil
}

func withoutComments(statements []build.Expr) []build.Expr {
	return slices.DeleteFunc(slices.Clone(statements), func(x build.Expr) bool {
		_, comment := x.(*build.CommentBlock)
		return comment
	})
}

func (s *source) loads() []*build.LoadStmt {
	var loads []*build.LoadStmt
	for _, statement := range s.file.Stmt {
		if load, ok := statement.(*build.LoadStmt); ok {
			loads = append(loads, load)
		}
	}
	return loads
}

// mentions counts the appearances of an identifier outside load statements.
func (s *source) mentions(name string) int {
	n := 0
	build.Walk(s.file, func(x build.Expr, stack []build.Expr) {
		if identName(x) != name {
			return
		}
		if _, loaded := stack[len(stack)-1].(*build.LoadStmt); !loaded {
			n++
		}
	})
	return n
}

// freeName returns name, or a variant of it that the file does not use.
func (s *source) freeName(name string) string {
	loaded := func(load *build.LoadStmt) bool {
		return slices.ContainsFunc(load.To, func(local *build.Ident) bool { return local.Name == name })
	}
	for s.mentions(name) > 0 || slices.ContainsFunc(s.loads(), loaded) {
		name = "vendored_" + name
	}
	return name
}

// isBlank reports whether the file has no statement.
func (s *source) isBlank() bool { return len(withoutComments(s.file.Stmt)) == 0 }

// isModule reports whether the file is MODULE.bazel or a part of it.
func (s *source) isModule() bool { return strings.HasSuffix(s.name, moduleFile) }

// definesExtension reports whether the file's calls serve Bzlmod rather than WORKSPACE.
func (s *source) definesExtension() bool { return len(s.callsTo("module_extension")) > 0 }
