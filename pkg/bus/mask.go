package bus

import (
	"context"
	"reflect"

	"cimut/pkg/event"
	"cimut/pkg/secret"
)

// freeText names the fields that carry what a host or a service said. Names and paths are left alone:
// a password that equals a service's name must not rename the service.
var freeText = map[string]bool{"Message": true, "Reason": true, "Detail": true, "Example": true, "Signature": true}

// mask hides secrets in an event, in place.
func (b *Bus) mask(ctx context.Context, e *event.Event) error {
	p, err := b.Plan(ctx, e.Key.Run)
	if err != nil {
		return err
	}
	masker, err := secret.Compile(p.Campaign.Mask)
	if err != nil {
		return err
	}
	maskValue(reflect.ValueOf(e), masker)
	return nil
}

func maskValue(value reflect.Value, masker *secret.Masker) {
	switch value.Kind() {
	case reflect.Pointer:
		maskValue(value.Elem(), masker)
	case reflect.Slice:
		for i := range value.Len() {
			maskValue(value.Index(i), masker)
		}
	case reflect.Struct:
		for field, part := range value.Fields() {
			switch {
			case !field.IsExported():
			case part.Kind() != reflect.String:
				maskValue(part, masker)
			case freeText[field.Name] && part.Len() > 0:
				part.SetString(masker.Mask(part.String()))
			}
		}
	default:
	}
}
