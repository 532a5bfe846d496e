package hip

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"

	"rules_rocm/internal/format/codeobject"
)

// readJSON reads a file that an earlier action wrote. If the name is "", it returns the zero value.
func readJSON[T any](file string) (T, error) {
	var value T
	if file == "" {
		return value, nil
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func writeJSON[T any](file string, value T) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o666)
}

// writeFile writes a file below an output directory.
func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o666)
}

func withFile(name string, read func(file io.ReaderAt, size int64) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return read(file, info.Size())
}

// withContents calls read while some files are open.
func withContents(names []string, read func([]codeobject.Content) error) error {
	if len(names) == 0 {
		return read(nil)
	}
	last := len(names) - 1
	return withFile(names[last], func(file io.ReaderAt, size int64) error {
		return withContents(names[:last], func(contents []codeobject.Content) error {
			return read(append(contents, codeobject.Content{Reader: io.NewSectionReader(file, 0, size), Size: size}))
		})
	})
}

func writeContent(name string, content io.Reader) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func copyFile(from, to string) error {
	return withContents([]string{from}, func(contents []codeobject.Content) error { return writeContent(to, contents[0]) })
}

// patch changes an output in place.
func patch(name string, change func(codeobject.Patchable) error) error {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(change(file), file.Close())
}
