// Package pairs generates headers and HIP sources from constructs that a compiler's shortcuts may get wrong.
package pairs

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed constructs.txtar
var constructs []byte

// A Library is a header and the sources that follow it.
type Library struct {
	Header  string
	Sources []string
	// IncludesRuntime is set if the text includes hip_runtime.h itself.
	IncludesRuntime bool
	// IsPrecompiled is set if the header is the rule's precompiled_header. Otherwise each source includes it as HeaderName.
	IsPrecompiled bool
}

// HeaderName is the header's name, in the directory of the sources.
const HeaderName = "header.h"

// constructsPerPair keeps a small sample broad.
const constructsPerPair = 7

// A deck deals constructs, each once before any comes again.
type deck struct {
	all, left []txtar.File
}

func (d *deck) deal(random *rand.Rand) txtar.File {
	if len(d.left) == 0 {
		for _, i := range random.Perm(len(d.all)) {
			d.left = append(d.left, d.all[i])
		}
	}
	construct := d.left[0]
	d.left = d.left[1:]
	return construct
}

type generator struct {
	random                *rand.Rand
	plain, macros, errors deck
	number                int
}

// Generate returns libraries with at least count sources in all. The same seed gives the same ones.
func Generate(seed uint64, count int) []Library {
	g := generator{random: rand.New(rand.NewPCG(seed, 0))}
	for _, construct := range txtar.Parse(constructs).Files {
		d := &g.plain
		if strings.HasPrefix(construct.Name, "macro/") {
			d = &g.macros
		} else if strings.HasPrefix(construct.Name, "error/") {
			d = &g.errors
		}
		d.all = append(d.all, construct)
	}
	var libraries []Library
	for count > 0 {
		libraries = append(libraries, g.library())
		count -= len(libraries[len(libraries)-1].Sources)
	}
	return libraries
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

// parts deals a construct. Its first part starts with its name, so that a failure shows it.
func (g *generator) parts(d *deck) []string {
	construct := d.deal(g.random)
	g.number++
	text := "// " + construct.Name + "\n" + strings.ReplaceAll(string(construct.Data), "@", fmt.Sprint(g.number))
	return strings.Split(text, "// ----\n")
}

func (g *generator) library() Library {
	l := Library{Header: "#pragma once\n", Sources: make([]string, 1), IncludesRuntime: g.oneIn(2), IsPrecompiled: !g.oneIn(4)}
	if l.IsPrecompiled && g.oneIn(6) { // enough for a precompiled header of its own
		l.Sources = make([]string, 4)
	}
	var afterRuntime string
	if l.IncludesRuntime && g.oneIn(2) {
		parts := g.parts(&g.macros)
		l.Header, afterRuntime = l.Header+parts[0], parts[1]
	}
	if l.IncludesRuntime {
		l.Header += "#include <hip/hip_runtime.h>\n"
	}
	for _, name := range []string{"vector", "string", "array", "iostream", "cassert"} {
		if g.oneIn(3) {
			l.Header += "#include <" + name + ">\n"
		}
	}
	common := g.spread(&l.Header, &g.plain, constructsPerPair) + afterRuntime
	if g.oneIn(6) {
		common += g.spread(&l.Header, &g.errors, 1)
	}
	for i := range l.Sources {
		if !l.IsPrecompiled || g.oneIn(2) {
			l.Sources[i] = fmt.Sprintf("#include %q\n", HeaderName)
		}
		l.Sources[i] += common
		if i > 0 {
			l.Sources[i] += strings.Join(g.parts(&g.plain), "")
		}
	}
	return l
}

// spread adds the first parts of some constructs to the header, and returns the rest.
func (g *generator) spread(header *string, d *deck, count int) (rest string) {
	for range count {
		parts := g.parts(d)
		inHeader := min(1, len(parts)-1) // the boundary itself is the likeliest place of a fault
		if g.oneIn(2) {
			inHeader = g.random.IntN(len(parts) + 1)
		}
		*header += strings.Join(parts[:inHeader], "")
		rest += strings.Join(parts[inHeader:], "")
	}
	return rest
}
