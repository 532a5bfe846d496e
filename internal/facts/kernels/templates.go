package kernels

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ianlancetaylor/demangle"
)

// A Template is all instances of one kernel for one target. A kernel that is no template is its only instance.
type Template struct {
	Name      string `json:"name"`
	Target    string `json:"target"`
	Instances int    `json:"instances"`
	CodeSize  int    `json:"code_size"`
}

// ByTemplate adds up the kernels of each name, and returns those with the most code first. An instance that several
// sources hold counts each time, since each of them compiles it.
func ByTemplate(kernels []*Kernel) []Template {
	templates, places := []Template{}, map[Template]int{}
	for _, k := range kernels {
		name := demangle.Filter(withoutUnitID(k.Symbol), demangle.LLVMStyle, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(16))
		key := Template{Name: name, Target: k.Target}
		i, isKnown := places[key]
		if !isKnown {
			i, places[key] = len(templates), len(templates)
			templates = append(templates, key)
		}
		templates[i].Instances++
		templates[i].CodeSize += k.CodeSize
	}
	slices.SortFunc(templates, func(a, b Template) int {
		return cmp.Or(b.CodeSize-a.CodeSize, strings.Compare(a.Name, b.Name), strings.Compare(a.Target, b.Target))
	})
	return templates
}

// WriteTemplateTable writes a header line and then one line for each template.
func WriteTemplateTable(w io.Writer, templates []Template) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TARGET\tINSTANCES\tCODE\tTEMPLATE")
	for _, t := range templates {
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\n", t.Target, t.Instances, t.CodeSize, printable(t.Name))
	}
	return table.Flush()
}

// WriteTemplateJSON writes one document. complete says whether all the code was read.
func WriteTemplateJSON(w io.Writer, templates []Template, complete bool) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Schema    int        `json:"schema"`
		Complete  bool       `json:"complete"`
		Templates []Template `json:"templates"`
	}{1, complete, templates})
}
