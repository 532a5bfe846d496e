package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/facts/kernels"
)

// listResources writes what "rocm_config kernels" would, as a table to -o and as JSON to the step's output.
// Each operand is a file or a directory of them, and follows the --name under which it is listed.
func (st step) listResources() error {
	var list kernels.List
	var name string
	for _, a := range st.args {
		if value, isName := a.value("--name="); isName {
			name = value
		} else if a.isOperand() {
			if err := addKernels(&list, name, a[0]); err != nil {
				return err
			}
		}
	}
	var table, document bytes.Buffer
	found := list.WorstFirst()
	return errors.Join(
		kernels.WriteTable(&table, found), os.WriteFile(st.args.last("-o"), table.Bytes(), 0o666),
		kernels.WriteJSON(&document, found, true), os.WriteFile(st.output, document.Bytes(), 0o666),
	)
}

func addKernels(list *kernels.List, name, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	var info fs.FileInfo
	if info, err = f.Stat(); err != nil {
		return err
	}
	if !info.IsDir() {
		if err := list.Add(name, f, info.Size()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	entries, err := os.ReadDir(file)
	for _, entry := range entries {
		err = errors.Join(err, addKernels(list, path.Join(name, strings.TrimSuffix(entry.Name(), ".hsaco")), path.Join(file, entry.Name())))
	}
	return err
}
