// Command exec is the floor for a compiler driver in Go: it only becomes a compiler that does nothing.
package main

import (
	"os"
	"syscall"
)

func main() {
	panic(syscall.Exec("/bin/true", os.Args, os.Environ()))
}
