package cli

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
)

func misuse(err error) status {
	fmt.Fprintf(os.Stderr, "rocm_config: %v\nRun \"rocm_config help\" for the commands and flags.\n", err)
	return badUsage
}

// failure reports an error that is no finding about the machine.
func failure(err error) status {
	fmt.Fprintln(os.Stderr, "rocm_config:", err)
	return notUsable
}

// answer writes to stdout. An answer that was cut short must not pass for a whole one.
func answer(text string) status {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return failure(err)
	}
	return usable
}

// printResult prints a result that is wanted even when it reports a failure.
func printResult(text string, failed bool) status {
	if written := answer(text); !failed {
		return written
	}
	return notUsable
}

// report writes findings to stderr, and says whether they leave the answer usable.
func report(findings finding.List) status {
	if len(findings) > 0 {
		fmt.Fprint(os.Stderr, styleOf(os.Stderr).Findings(findings))
	}
	if findings.Failed() {
		return notUsable
	}
	return usable
}

// styleOf lays text out for a stream: colour and broken lines only on a terminal.
func styleOf(stream *os.File) render.Style {
	size, err := unix.IoctlGetWinsize(int(stream.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return render.Style{}
	}
	return render.Style{Color: os.Getenv(string(envvar.NoColor)) == "" && os.Getenv("TERM") != "dumb", Width: int(size.Col)}
}
