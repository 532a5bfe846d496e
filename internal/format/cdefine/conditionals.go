package cdefine

import (
	"slices"
	"strings"
)

// conditionals tracks the nesting of #if, #else and #endif. Only a literal condition is evaluated. Every
// branch of any other condition is read, and gets a number of its own, so that conflicting definitions can be
// detected.
type conditionals struct {
	open     []conditional
	branches int32
}

type conditional struct {
	skipped bool
	settled bool // an earlier branch was certainly taken
	branch  int32
}

func (c *conditionals) isSkipped() bool { return len(c.open) > 0 && c.open[len(c.open)-1].skipped }

func (c *conditionals) branch() int32 {
	if len(c.open) == 0 {
		return 0
	}
	return c.open[len(c.open)-1].branch
}

// inside reports whether the current line is in that branch, at any depth.
func (c *conditionals) inside(branch int32) bool {
	// A nested branch never has a lower number than the one around it, so the stack is sorted.
	_, open := slices.BinarySearchFunc(c.open, branch, func(o conditional, branch int32) int { return int(o.branch - branch) })
	return open || branch == 0
}

// enter opens a branch. possible says that it may be taken, and certain that the condition was evaluated.
func (c *conditionals) enter(possible, certain bool) {
	next := conditional{skipped: c.isSkipped() || certain && !possible, settled: certain && possible, branch: c.branch()}
	if !certain {
		c.branches++
		next.branch = c.branches
	}
	c.open = append(c.open, next)
}

func (c *conditionals) applyDirective(directive, condition string) {
	var previous conditional
	if directive != "if" && directive != "ifdef" {
		if len(c.open) == 0 {
			return
		}
		previous, c.open = c.open[len(c.open)-1], c.open[:len(c.open)-1]
	}
	switch {
	case directive == "endif":
	case previous.settled:
		c.enter(false, true)
		c.open[len(c.open)-1].settled = true
	case directive == "else":
		c.enter(true, previous.branch == c.branch())
	default:
		c.enter(evaluate(trimParentheses(condition)))
	}
}

// evaluate reports whether a condition may be true, and whether that result is certain.
func evaluate(condition string) (possible, certain bool) {
	first, _, _ := strings.Cut(condition, "&&")
	if first = trimParentheses(first); (first == "0" || first == "false") && !strings.ContainsAny(condition, "|?") {
		return false, true
	}
	return true, condition == "1"
}
