package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/kernels"
)

// kernelsCommand prints the kernels of the files that it can read, and fails if a file cannot be read.
type kernelsCommand struct {
	filter, target, blockSize      string
	json, failOnSpills, byTemplate bool
}

func (c *kernelsCommand) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.filter, "filter", "", "list only the kernels whose name matches `REGEXP`")
	flags.StringVar(&c.target, "target", "", "list only the kernels for this GPU `TARGET`")
	flags.StringVar(&c.blockSize, "block-size", "", "compute the occupancy for launches with `N` threads in a block")
	flags.BoolVar(&c.failOnSpills, "fail-on-spills", false, "exit with 1 if a kernel spills registers")
	flags.BoolVar(&c.byTemplate, "by-template", false, "add up the code of each template's instances, and list the largest first")
	flags.BoolVar(&c.json, "json", false, "print the list as JSON")
}

func (c *kernelsCommand) run(m *machine, files []string) exitStatus {
	query, err := c.query(m)
	if err != nil {
		return usageError(err)
	}
	h, _, err := m.open(requestOptions{})
	if err != nil {
		return failure(err)
	}
	list, result := kernels.List{Query: query}, exitOK
	for _, name := range files {
		if err := addKernels(&list, h, name); err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				result = failure(fmt.Errorf("%s: %s", name, line))
			}
		}
	}
	found := list.WorstFirst()
	err = c.write(found, result == exitOK)
	spilling := slices.DeleteFunc(slices.Clone(found), func(k *kernels.Kernel) bool { return !k.Spills() })
	switch {
	case err != nil:
		return failure(err)
	case len(found) == 0 && result == exitOK:
		// With --fail-on-spills, finding no kernel is a failure: nothing was checked.
		if failed := failure(noKernels(&list)); c.failOnSpills {
			return failed
		}
	case c.failOnSpills && len(spilling) > 0:
		return failure(fmt.Errorf("registers are spilled in %d of %d kernels; the worst is %q for %s", len(spilling), len(found), spilling[0].Name, spilling[0].Target))
	}
	return result
}

func (c *kernelsCommand) write(found []*kernels.Kernel, isComplete bool) error {
	switch {
	case c.json && c.byTemplate:
		return kernels.WriteTemplateJSON(os.Stdout, kernels.ByTemplate(found), isComplete)
	case c.json:
		return kernels.WriteJSON(os.Stdout, found, isComplete)
	case len(found) == 0:
		return nil
	case c.byTemplate:
		return kernels.WriteTemplateTable(os.Stdout, kernels.ByTemplate(found))
	}
	return kernels.WriteTable(os.Stdout, found)
}

func (c *kernelsCommand) query(m *machine) (query kernels.Query, err error) {
	if m.targets != "" {
		return query, errors.New("kernels does not take --targets: name one with --target")
	}
	query.Target = strings.ToLower(strings.TrimSpace(c.target))
	if c.filter != "" {
		if query.Filter, err = regexp.Compile(c.filter); err != nil {
			return query, fmt.Errorf("--filter: %w; put \\ before a character to match it literally", err)
		}
	}
	if c.blockSize != "" {
		if query.BlockSize, err = strconv.Atoi(c.blockSize); err != nil || query.BlockSize < 1 {
			return query, fmt.Errorf("--block-size is %q: give the number of threads in a block, such as 256", c.blockSize)
		}
	}
	return query, nil
}

func addKernels(list *kernels.List, h *host.Host, name string) error {
	file, size, err := h.OpenBinary(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return list.Add(name, file, size)
}

func noKernels(list *kernels.List) error {
	if len(list.Targets) == 0 {
		return errors.New("found no code for AMD GPUs; if this is a program, its kernels may be in a library that it loads (see ldd)")
	}
	wanted := "kernel"
	if list.Target != "" {
		wanted += " for " + list.Target
	}
	if list.Filter != nil {
		wanted += fmt.Sprintf(" that matches %q", list.Filter)
	}
	return fmt.Errorf("found no %s; there is code for %s", wanted, strings.Join(list.Targets, ", "))
}
