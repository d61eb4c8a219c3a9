package evidence

import "time"

// Duration converts seconds, in which evidence gives every length of time.
func Duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// After returns the time so many seconds after start. An unknown start, which is zero, gives an unknown time.
func After(start time.Time, seconds float64) time.Time {
	if start.IsZero() {
		return start
	}
	return start.Add(Duration(seconds))
}
