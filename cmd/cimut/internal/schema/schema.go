// Package schema describes campaign and fault files to editors, from the same types and keys that read them.
package schema

import (
	"encoding/json"
	"reflect"

	"cimut/pkg/campaign"
)

type object = map[string]any

// Of returns the JSON Schema of a file that is read into a T.
func Of[T any](title string) ([]byte, error) {
	root := describe(reflect.TypeFor[T]())
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = title
	root["patternProperties"] = object{`^(x-|\$schema$)`: object{}}
	return json.MarshalIndent(root, "", "  ")
}

// variable stands for a value of any type that comes from the environment.
var variable = object{"type": "string", "pattern": `\$\{`}

func either(choices ...object) object { return object{"anyOf": choices} }

func describe(t reflect.Type) object {
	switch t {
	case reflect.TypeFor[campaign.Duration]():
		return either(object{"type": "string", "pattern": `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`, "examples": []string{"20s", "1h30m"}}, variable)
	case reflect.TypeFor[campaign.SourceRoots]():
		return either(object{"type": "string"}, describe(reflect.TypeFor[map[string]string]()))
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Struct:
		properties := object{}
		for _, setting := range campaign.SettingsOf(t) {
			properties[setting.Name] = describe(setting.Type)
		}
		return object{"type": "object", "properties": properties, "additionalProperties": false}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": describe(t.Elem())}
	case reflect.Slice:
		return either(object{"type": "array", "items": describe(t.Elem())}, describe(t.Elem()))
	case reflect.String:
		if choice, ok := reflect.Zero(t).Interface().(interface{ Values() []string }); ok {
			return either(object{"enum": choice.Values()}, variable)
		}
		// An unquoted number or boolean is read as its text.
		return object{"type": []string{"string", "number", "boolean"}}
	case reflect.Bool:
		return either(object{"type": "boolean"}, variable)
	case reflect.Float64:
		return either(object{"type": "number"}, variable)
	default:
		return either(object{"type": "integer"}, variable)
	}
}
