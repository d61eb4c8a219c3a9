// Package exit ties errors to cimut's exit codes.
package exit

import "errors"

// Code is an exit code.
type Code int

// The exit codes.
const (
	Done   Code = 0
	Failed Code = 1
	// Usage is bad usage or input, with nothing changed.
	Usage Code = 2
	// Dirty means that a host is still mutated or unhealthy.
	Dirty Code = 3
	// Gate means that --fail-on matched.
	Gate Code = 4
)

type coded struct {
	error
	code Code
}

func (c coded) Unwrap() error { return c.error }

// With gives an error its exit code. It returns nil for nil.
func With(code Code, err error) error {
	if err == nil {
		return nil
	}
	return coded{err, code}
}

// Of returns the exit code for an error.
func Of(err error) Code {
	if err == nil {
		return Done
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	return Failed
}
