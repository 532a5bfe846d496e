package kernels

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A column is a column of the table. The kernel's name follows the last one, and is not padded.
type column struct {
	title string
	cell  func(*Kernel) string
	// left is set for text. Numbers are aligned to the right.
	left bool
}

func columns(kernels []*Kernel) []column {
	all := []column{
		{"TARGET", func(k *Kernel) string { return k.Target }, true},
		{"VGPRS", func(k *Kernel) string { return strconv.Itoa(k.VGPRs) }, false},
		{"AGPRS", func(k *Kernel) string { return strconv.Itoa(k.AGPRs) }, false},
		{"SGPRS", func(k *Kernel) string { return strconv.Itoa(k.SGPRs) }, false},
		{"LDS", func(k *Kernel) string { return strconv.Itoa(k.LDS) }, false},
		{"SCRATCH", scratchCell, false},
		{"SPILLS", spillsCell, false},
		{"WAVE", func(k *Kernel) string { return strconv.Itoa(k.WavefrontSize) }, false},
		{"BLOCK", func(k *Kernel) string { return strconv.Itoa(k.BlockSize) }, false},
		{"OCCUPANCY", occupancyCell, true},
		{"CODE", func(k *Kernel) string { return strconv.Itoa(k.CodeSize) }, false},
	}
	if slices.ContainsFunc(kernels, func(k *Kernel) bool { return k.File != kernels[0].File || k.Member != kernels[0].Member }) {
		all = append(all, column{"FILE", fileCell, true})
	}
	return all
}

func scratchCell(k *Kernel) string {
	if k.DynamicStack {
		return strconv.Itoa(k.Scratch) + "+"
	}
	return strconv.Itoa(k.Scratch)
}

func spillsCell(k *Kernel) string {
	if !k.Spills() {
		return "0"
	}
	return fmt.Sprintf("%dv+%ds", k.VGPRSpills, k.SGPRSpills)
}

func occupancyCell(k *Kernel) string {
	if k.Occupancy == nil {
		return "-"
	}
	return strings.TrimSpace(fmt.Sprintf("%d/%d %s", k.Occupancy.Waves, k.Occupancy.MaxWaves, k.Occupancy.LimitedBy))
}

func fileCell(k *Kernel) string {
	if k.Member == "" {
		return printable(k.File)
	}
	return printable(k.File + "(" + k.Member + ")")
}

// printable quotes a name that has control characters, so that a file cannot send escape sequences to the
// terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// WriteTable writes a header line and then one line for each kernel. Unlike text/tabwriter, it does not hold
// the whole table in memory.
func WriteTable(w io.Writer, kernels []*Kernel) error {
	all := columns(kernels)
	widths := make([]int, len(all))
	for i, c := range all {
		widths[i] = len(c.title)
		for _, k := range kernels {
			widths[i] = max(widths[i], utf8.RuneCountInString(c.cell(k)))
		}
		if c.left {
			widths[i] = -widths[i]
		}
	}
	out := bufio.NewWriter(w)
	for i, c := range all {
		fmt.Fprintf(out, "%*s  ", widths[i], c.title)
	}
	fmt.Fprintln(out, "KERNEL")
	for _, k := range kernels {
		for i, c := range all {
			fmt.Fprintf(out, "%*s  ", widths[i], c.cell(k))
		}
		fmt.Fprintln(out, printable(k.Name))
	}
	return out.Flush()
}

// WriteJSON writes one document, with a line for each kernel. complete says whether all the code was read.
func WriteJSON(w io.Writer, kernels []*Kernel, complete bool) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	fmt.Fprintf(out, "{\"schema\":1,\"complete\":%t,\"kernels\":[\n", complete)
	for i, k := range kernels {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		if err := encoder.Encode(k); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}
