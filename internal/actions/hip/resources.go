package hip

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/kernels"
)

// resources writes what "rocm_config kernels" would: a table to the output, and the same as JSON.
type resources struct {
	jsonFile     string
	names, files []string
}

func (v *resources) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.jsonFile, "json", "", "the output for the JSON")
	flags.StringArrayVar(&v.files, "file", nil, "a file with device code, or a directory of them")
	flags.StringArrayVar(&v.names, "name", nil, "the name under which to list the --file at the same position")
}

func (v *resources) run(a *action) error {
	var list kernels.List
	for i, file := range v.files {
		if err := addKernels(&list, v.names[i], file); err != nil {
			return err
		}
	}
	var table, document bytes.Buffer
	found := list.WorstFirst()
	return errors.Join(
		kernels.WriteTable(&table, found), os.WriteFile(a.output, table.Bytes(), 0o666),
		kernels.WriteJSON(&document, found, true), os.WriteFile(v.jsonFile, document.Bytes(), 0o666),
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
