package manual

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"rules_rocm/tools/e2e"
	"rules_rocm/tools/internal/offline"
)

// TestTutorial follows the first screen of the README, and then docs/tutorial.md, as a reader
// would. The files, the commands and the expected output all come from those pages.
// testdata/tutorial.txtar sets up the reader's machine.
func TestTutorial(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/tutorial.txtar")
	check(t, err)
	// The parsed script shares its array with the files after it, which append would overwrite.
	archive.Comment = slices.Clip(archive.Comment)

	firstScreen, _, _ := strings.Cut(e2e.ReadFile(t, "README.md"), "\nIn a clone")
	followPage(t, archive, firstScreen)
	// The tutorial starts in an empty directory too. Using the same one saves a server and a compile.
	addLine(archive, "exec find . -mindepth 1 -delete")
	followPage(t, archive, e2e.ReadFile(t, "docs/tutorial.md"))

	path := filepath.Join(t.TempDir(), "tutorial.txtar")
	check(t, offline.WriteFile(path, string(txtar.Format(archive))))
	e2e.RunScript(t, path, "7/bzlmod")
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// fileHeading matches the comment with which a sample names its file.
	fileHeading = regexp.MustCompile(`\A(?:#|//) (append to )?(\S+)\n`)
)

// The pages name these two places, which differ on the machine that runs the test.
const (
	clonePlaceholder = "/path/to/rules_rocm"
	debianRepository = "https://ftp.debian.org/debian"
)

// followPage adds to a script the steps that create each file of a page and run each of its
// commands. A block that is neither fails the test, so the page can show nothing that is not checked.
func followPage(t *testing.T, archive *txtar.Archive, page string) {
	t.Helper()
	commandCount := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		language, text := block[1], strings.ReplaceAll(block[2], clonePlaceholder, e2e.Checkout())
		heading := fileHeading.FindStringSubmatch(text)
		switch {
		case language == "console":
			commandCount += followConsole(archive, text)
		case heading != nil:
			name, redirect := heading[2], ">"
			if heading[1] != "" {
				redirect = ">>"
			}
			addLine(archive, "mkdir "+filepath.Dir(name))
			addLine(archive, fmt.Sprintf("exec sh -c 'cat %s %s%s'", addFile(archive, text), redirect, name))
		default:
			t.Errorf("this block is not a console session, and its first line names no file:\n%s", text)
		}
	}
	if commandCount == 0 {
		t.Error("the page has no commands")
	}
}

// followConsole adds the commands of a console session, and returns their number. Every other line
// must be a line of the output of the command above it. "..." stands for any text.
func followConsole(archive *txtar.Archive, session string) (commandCount int) {
	for line := range strings.Lines(strings.ReplaceAll(session, "\\\n", "")) {
		commandLine, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			pattern := regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))
			pattern = strings.NewReplacer(" ", " +", `\.\.\.`, ".*", "'", "''").Replace(pattern)
			addLine(archive, "stdout '^"+pattern+"$'")
			continue
		}
		commandCount++
		if strings.Contains(commandLine, debianRepository) {
			commandLine = strings.ReplaceAll(commandLine, debianRepository, `"$(sh "$WORK/apt_source.sh")"`)
			addLine(archive, "cp $WORK/allow_downloads.bazelrc $WORK/network.bazelrc")
		}
		addLine(archive, "exec timeout 15m sh "+addFile(archive, "exec 2>&1\nset -x\n"+commandLine))
	}
	return commandCount
}

func addLine(archive *txtar.Archive, line string) {
	archive.Comment = append(archive.Comment, line+"\n"...)
}

// addFile stores text in the script's archive, and returns the path that it will have.
func addFile(archive *txtar.Archive, text string) string {
	name := fmt.Sprintf("samples/%d", len(archive.Files))
	archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	return "$WORK/" + name
}
