package cli

import (
	"os"

	"golang.org/x/sys/unix"

	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// styleOf lays text out for a stream: colour and broken lines only on a terminal.
func styleOf(stream *os.File) render.Style {
	size, err := unix.IoctlGetWinsize(int(stream.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return render.Style{}
	}
	return render.Style{Color: os.Getenv(string(envvar.NoColor)) == "" && os.Getenv("TERM") != "dumb", Width: int(size.Col)}
}
