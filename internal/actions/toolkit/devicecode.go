package toolkit

import (
	"os"

	"rules_rocm/internal/format/codeobject"
)

// ScanFile returns the device code in an object, a library or an archive.
func ScanFile(name string) ([]codeobject.Unit, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return codeobject.Scan(file, info.Size())
}
