package coordinator

import (
	"fmt"
	"time"
)

type Severity string

const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Fault   Severity = "error"
)

type Message struct {
	Severity   Severity
	Code, Text string
	Key, Owner string
}

// Status is what became of one section.
type Status string

// In a capture.
const (
	Captured  Status = "captured"
	Unchanged Status = "unchanged"
	Skipped   Status = "skipped"
	Carried   Status = "carried"
	Displaced Status = "displaced"
	Failed    Status = "failed"
)

// In a restore.
const (
	Restored         Status = "restored"
	Absent           Status = "absent"
	Unrecognised     Status = "unrecognised"
	Unapplied        Status = "unapplied"
	PartiallyApplied Status = "partiallyApplied"
)

// Entry is a report's line for one section.
type Entry struct {
	Key     string
	Version int
	Size    int
	Took    time.Duration
	Status  Status
}

// Report says what one operation did. The zero value is ready for use.
type Report struct {
	Messages []Message
	// Entries are in the order in which they ran.
	Entries []Entry

	Unrecognised, Unapplied, PartiallyApplied, Displaced []Section

	// Partial means that something was left out, though the operation went on.
	Partial bool
	// Migrated means that a section was read at an older version than will be written.
	Migrated bool
	// Torn means that a failed restore left the game neither as it was nor as it was saved.
	Torn bool
}

// Say adds a message about the save as a whole.
func (r *Report) Say(severity Severity, code, format string, args ...any) {
	r.About("").Say(severity, code, "", format, args...)
}

// Severity is that of the gravest message.
func (r *Report) Severity() Severity {
	gravest := Info
	for _, m := range r.Messages {
		if m.Severity == Fault || gravest == Info {
			gravest = m.Severity
		}
	}
	return gravest
}

// Notes adds messages about one section to a report.
type Notes struct {
	report *Report
	key    string
	// Refusals counts calls of Refuse.
	Refusals int
}

// About returns Notes for the section with this key.
func (r *Report) About(key string) *Notes { return &Notes{report: r, key: key} }

// Say adds a message. owner may be empty.
func (n *Notes) Say(severity Severity, code, owner, format string, args ...any) {
	n.report.Messages = append(n.report.Messages, Message{severity, code, fmt.Sprintf(format, args...), n.key, owner})
}

// Refuse says that a part of the section was left out, which makes the report partial.
func (n *Notes) Refuse(code, owner, format string, args ...any) {
	n.Say(Warning, code, owner, format, args...)
	n.Refusals++
	n.report.Partial = true
}

func (n *Notes) fail(code, format string, args ...any) {
	n.Say(Fault, code, "", format, args...)
	n.report.Partial = true
}
