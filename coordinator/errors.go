package coordinator

import (
	"errors"
	"fmt"
)

// Code names a cause of failure. Games switch on these, so none may ever change.
type Code string

// The call was wrong or came at the wrong time.
const (
	InvalidArgument Code = "invalid-argument"
	Busy            Code = "busy"    // a save was asked for during a load
	Stopped         Code = "stopped" // the instance was closed or has died
)

// The storage refused.
const (
	Unavailable Code = "unavailable" // denied, silent or disconnected; says nothing about the save
	Quota       Code = "quota"
	Conflict    Code = "conflict" // the slot's newest generation is not one that this writer knows
)

// The save as a whole cannot be used.
const (
	NotASave      Code = "not-a-save"
	Truncated     Code = "truncated"
	Corrupt       Code = "corrupt"
	TooLarge      Code = "too-large"
	NewerFormat   Code = "newer-format"
	WrongGame     Code = "wrong-game"
	WrongMap      Code = "wrong-map"
	UpgradeFailed Code = "upgrade-failed"
	LegacyFailed  Code = "legacy-failed"
)

// The sections and the participants do not agree.
const (
	MissingRequired Code = "missing-required" // a required participant has no section
	UnknownRequired Code = "unknown-required" // a required section has no participant
	RequiredFailed  Code = "required-failed"
	RolledBack      Code = "rolled-back"
)

// Error is a failure with a code.
type Error struct {
	Code Code
	Text string
}

func (e *Error) Error() string { return e.Text }

// Errorf returns an Error with this code.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{Code: c, Text: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code in err's chain, or "".
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}

// PartialError is returned by a restore that failed after it had changed something.
// Any other error says that nothing was changed.
type PartialError string

func (e PartialError) Error() string { return string(e) }
