package cli

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/output/render"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

func usageError(err error) exitStatus {
	fmt.Fprintf(os.Stderr, "rocm_config: %v\nRun \"rocm_config help\" for the commands and flags.\n", err)
	return exitUsage
}

// failure prints an error that is not a finding about the machine.
func failure(err error) exitStatus {
	fmt.Fprintln(os.Stderr, "rocm_config:", err)
	return exitFailure
}

// printOutput writes to stdout. A failed write is an error, so that a script does not take truncated output for the
// whole.
func printOutput(text string) exitStatus {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return failure(err)
	}
	return exitOK
}

// printResult prints a result that is wanted even when it reports a failure.
func printResult(text string, failed bool) exitStatus {
	if written := printOutput(text); !failed {
		return written
	}
	return exitFailure
}

// printFindings writes findings to stderr, and returns exitFailure if one is an error.
func printFindings(findings finding.List) exitStatus {
	if len(findings) > 0 {
		fmt.Fprint(os.Stderr, styleOf(os.Stderr).Findings(findings))
	}
	if findings.Failed() {
		return exitFailure
	}
	return exitOK
}

// styleOf returns the style for a stream. Only a terminal gets colour and wrapped lines.
func styleOf(stream *os.File) render.Style {
	size, err := unix.IoctlGetWinsize(int(stream.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return render.Style{}
	}
	return render.Style{Color: os.Getenv(string(envvar.NoColor)) == "" && os.Getenv("TERM") != "dumb", Width: int(size.Col)}
}
