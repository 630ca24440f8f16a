package job

import (
	"errors"
	"fmt"
)

// Exit codes. 2 is never used, since hosts read it as "block".
const (
	ExitFailure      = 1
	ExitNoJob        = 3
	ExitNotFinished  = 4
	ExitNoRepository = 6
	ExitFindings     = 7
	ExitBlockStop    = 10
	ExitUsage        = 64
	ExitTimeout      = 124
	ExitNoAgent      = 127
)

// Error is an error that the user can act on.
type Error struct {
	Code    int // the exit code
	Message string
	Hint    string
	State   State // of the job that it is about, where that is the cause
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with the given exit code.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Hintf says what to do about the error.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// ExitCode is the exit code that err calls for.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ExitFailure
}

// StillActive refuses to do, with a job that has not ended, what needs its end.
func StillActive(j *Job, code int) *Error {
	err := Errorf(code, "job %s is still %s", j.ID, j.State).Hintf("Wait for it (sub-agy watch %s), or stop it (sub-agy cancel %[1]s).", j.ID)
	err.State = j.State
	return err
}
