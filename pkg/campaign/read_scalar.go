package campaign

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

func parseScalar(text string, value reflect.Value) error {
	if custom, ok := value.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(text))
	}
	switch {
	case value.Kind() == reflect.String:
		value.SetString(text)
	case value.Kind() == reflect.Bool:
		word := strings.ToLower(text)
		value.SetBool(slices.Contains([]string{"true", "yes", "on"}, word))
		if !value.Bool() && !slices.Contains([]string{"false", "no", "off"}, word) {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case value.CanFloat():
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("%q is not a number", text)
		}
		value.SetFloat(number)
	case value.CanUint():
		number, err := strconv.ParseUint(text, 10, value.Type().Bits())
		if err != nil {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
		value.SetUint(number)
	default:
		number, err := wholeNumber(text)
		if err != nil {
			return err
		}
		value.SetInt(int64(number))
	}
	return nil
}

// wholeNumber also reads 12.0, as data tools write a column of numbers that has gaps, and a spreadsheet's 1.2E+01.
func wholeNumber(text string) (int, error) {
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, "E+") && number == float64(int32(number)) {
		return int(number), nil
	}
	number, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number written in plain digits", text)
	}
	return number, nil
}
