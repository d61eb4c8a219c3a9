package bus

import (
	"context"
	"reflect"

	"cimut/pkg/secret"
)

// freeText names the fields that carry what a host or a service said. Names and paths are left alone:
// a password that equals a service's name must not rename the service.
var freeText = map[string]bool{"Message": true, "Reason": true, "Detail": true, "Example": true, "Signature": true, "LogGaps": true}

// mask hides secrets, and what the run's campaign says to hide, in the struct that value points to.
func (b *Bus) mask(ctx context.Context, run string, value any) error {
	p, err := b.Plan(ctx, run)
	if err != nil {
		return err
	}
	masker, err := secret.Compile(p.Campaign.Mask)
	if err != nil {
		return err
	}
	maskValue(reflect.ValueOf(value), masker, false)
	return nil
}

func maskValue(value reflect.Value, masker *secret.Masker, isFreeText bool) {
	switch value.Kind() {
	case reflect.Pointer:
		maskValue(value.Elem(), masker, isFreeText)
	case reflect.Slice:
		for i := range value.Len() {
			maskValue(value.Index(i), masker, isFreeText)
		}
	case reflect.Struct:
		for field, part := range value.Fields() {
			if field.IsExported() {
				maskValue(part, masker, freeText[field.Name])
			}
		}
	case reflect.String:
		if isFreeText && value.Len() > 0 {
			value.SetString(masker.Mask(value.String()))
		}
	default:
	}
}
