package e2e

import "google.golang.org/protobuf/encoding/protowire"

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

// parseWorkspaceLog decodes an --experimental_workspace_rules_log_file, in
// which each message follows its length.
func parseWorkspaceLog(log []byte) ([]workspaceEvent, error) {
	var events []workspaceEvent
	for len(log) > 0 {
		message, n := protowire.ConsumeBytes(log)
		if n < 0 {
			return nil, protowire.ParseError(n)
		}
		event, err := parseWorkspaceEvent(message)
		if err != nil {
			return nil, err
		}
		events = append(events, event)
		log = log[n:]
	}
	return events, nil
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
