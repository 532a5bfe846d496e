package gfx

import (
	"slices"
	"strings"
)

// Family is one of TheRock's names for a group of processors, in lower case.
type Family struct {
	Name    string
	Members []string
}

// groups has one row for each series and market segment. The "-all" families are unions of these rows.
var groups = []struct {
	series, market string
	members        []string
}{
	{"gfx900", "dgpu", []string{"gfx900"}},
	{"gfx906", "dgpu", []string{"gfx906"}},
	{"gfx908", "dcgpu", []string{"gfx908"}},
	{"gfx90a", "dcgpu", []string{"gfx90a"}},
	{"gfx90c", "igpu", []string{"gfx90c"}},
	{"gfx94x", "dcgpu", []string{"gfx942"}},
	{"gfx950", "dcgpu", []string{"gfx950"}},
	{"gfx101x", "dgpu", []string{"gfx1010", "gfx1011", "gfx1012"}},
	{"gfx103x", "dgpu", []string{"gfx1030", "gfx1031", "gfx1032", "gfx1034"}},
	{"gfx103x", "igpu", []string{"gfx1033", "gfx1035", "gfx1036"}},
	{"gfx110x", "dgpu", []string{"gfx1100", "gfx1101", "gfx1102"}},
	{"gfx110x", "igpu", []string{"gfx1103"}},
	{"gfx115x", "igpu", []string{"gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
	{"gfx120x", "dgpu", []string{"gfx1200", "gfx1201"}},
	{"gfx125x", "dcgpu", []string{"gfx1250"}},
}

// Families returns every family.
func Families() []Family {
	var families []Family
	for _, g := range groups {
		for _, name := range []string{g.series + "-" + g.market, g.series + "-all", g.market + "-all"} {
			i := slices.IndexFunc(families, func(f Family) bool { return f.Name == name })
			if i < 0 {
				i, families = len(families), append(families, Family{Name: name})
			}
			families[i].Members = append(families[i].Members, g.members...)
			slices.SortFunc(families[i].Members, Compare)
		}
	}
	return families
}

// Members returns the processors of the family with that lower-case name, or nil.
func Members(name string) []string {
	if strings.Contains(name, "-") {
		for _, f := range Families() {
			if f.Name == name {
				return f.Members
			}
		}
	}
	return nil
}

// PackageFamily returns the suffix of TheRock's packages for a processor's family, such as gfx110x for
// gfx1101. Each processor of gfx115x has packages of its own.
func PackageFamily(processor string) string {
	for _, g := range groups {
		if g.series != "gfx115x" && slices.Contains(g.members, processor) {
			return g.series
		}
	}
	return processor
}
