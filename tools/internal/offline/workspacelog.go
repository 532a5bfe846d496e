package offline

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A workspaceEvent is one call that a repository rule made: a WorkspaceEvent
// message of Bazel's workspace_log.proto.
type workspaceEvent struct {
	context   string // names the repository or module extension
	isExecute bool
}

// The fields of a WorkspaceEvent.
const (
	contextField protowire.Number = 2
	executeField protowire.Number = 3
)

// CountExecutes counts the programs that were run by the repositories whose name contains a
// substring. The log is an --experimental_workspace_rules_log_file: each message follows its length.
func CountExecutes(log []byte, substring string) (int, error) {
	count := 0
	for len(log) > 0 {
		message, n := protowire.ConsumeBytes(log)
		if n < 0 {
			return 0, protowire.ParseError(n)
		}
		event, err := parseWorkspaceEvent(message)
		if err != nil {
			return 0, err
		}
		if event.isExecute && strings.Contains(event.context, substring) {
			count++
		}
		log = log[n:]
	}
	return count, nil
}

func parseWorkspaceEvent(message []byte) (workspaceEvent, error) {
	var event workspaceEvent
	for len(message) > 0 {
		field, _, n := protowire.ConsumeField(message)
		if n < 0 {
			return workspaceEvent{}, protowire.ParseError(n)
		}
		switch field {
		case contextField:
			context, _ := protowire.ConsumeString(message[protowire.SizeTag(field):n])
			event.context = context
		case executeField:
			event.isExecute = true
		}
		message = message[n:]
	}
	return event, nil
}
