package campaign

import (
	"encoding"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decoder fills Go values from a document. Unlike a YAML library's own, it reports every problem and
// not just the first, keeps the text of unquoted numbers, fills in variables, and notes the line of each setting.
type decoder struct {
	file     string
	lines    map[string]int
	problems Problems
}

func newDecoder(file string) *decoder { return &decoder{file: file, lines: map[string]int{}} }

func (d *decoder) fail(node *yaml.Node, path, format string, args ...any) {
	d.problems.add(Place{d.file, node.Line}, path, format, args...)
}

// place returns where a setting is written or, for one left out, the section that lacks it.
func (d *decoder) place(path string) Place {
	for path != "" && d.lines[path] == 0 {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return Place{d.file, d.lines[path]}
}

func (d *decoder) isSet(path string) bool { return d.lines[path] != 0 }

// decode stores node in value. With expand, ${NAME} in its text is filled in.
func (d *decoder) decode(node *yaml.Node, value reflect.Value, path string, expand bool) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		d.fail(node, path, "YAML reads %s as a tag: put the text in quotes", node.Tag)
		return
	}
	if node.ShortTag() == "!!null" {
		delete(d.lines, path)
		return
	}
	_, isText := value.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := value.Kind(); {
	case isText && (node.Kind == yaml.ScalarNode || kind != reflect.Struct):
		d.decodeScalar(node, value, path, expand)
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		d.decode(node, value.Elem(), path, expand)
	case kind == reflect.Struct:
		d.decodeStruct(node, value, path, expand)
	case kind == reflect.Map:
		d.decodeMap(node, value, path, expand)
	case kind == reflect.Slice:
		d.decodeList(node, value, path, expand)
	default:
		d.decodeScalar(node, value, path, expand)
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, value reflect.Value, path string, expand bool) {
	settings := SettingsOf(value.Type())
	for _, entry := range d.entries(node, path) {
		name := entry.key.Value
		at := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == name })
		if at >= 0 {
			setting, inner := settings[at], settingPath(path, name)
			d.lines[inner] = entry.key.Line
			d.decode(entry.value, value.FieldByIndex(setting.Index), inner, expand && !setting.verbatim())
			continue
		}
		if path == "" && (strings.HasPrefix(name, "x-") || name == "$schema") {
			continue
		}
		var known []string
		for _, setting := range settings {
			known = append(known, setting.Name)
		}
		advice := Suggest(name, known)
		if name == "password" {
			advice = ": a campaign holds no passwords, so use password_file or password_env"
		}
		d.fail(entry.key, path, "unknown key %q%s", name, advice)
	}
}

func (d *decoder) decodeMap(node *yaml.Node, value reflect.Value, path string, expand bool) {
	value.Set(reflect.MakeMap(value.Type()))
	store := func(key string, node *yaml.Node, path string) {
		element := reflect.New(value.Type().Elem()).Elem()
		d.decode(node, element, path, expand)
		value.SetMapIndex(reflect.ValueOf(key).Convert(value.Type().Key()), element)
	}
	if node.Kind == yaml.ScalarNode && value.Type() == reflect.TypeFor[SourceRoots]() {
		store("", node, path)
		return
	}
	for _, entry := range d.entries(node, path) {
		inner := settingPath(path, entry.key.Value)
		d.lines[inner] = entry.key.Line
		store(entry.key.Value, entry.value, inner)
	}
}

// decodeList takes a single item as a list of one.
func (d *decoder) decodeList(node *yaml.Node, value reflect.Value, path string, expand bool) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	if len(items) > MaxFaults {
		d.fail(items[MaxFaults], path, "more entries than the limit of %d", MaxFaults)
		return
	}
	value.Set(reflect.MakeSlice(value.Type(), len(items), len(items)))
	for i, item := range items {
		inner := itemPath(path, i)
		d.lines[inner] = item.Line
		d.decode(item, value.Index(i), inner, expand)
	}
}

func (d *decoder) decodeScalar(node *yaml.Node, value reflect.Value, path string, expand bool) {
	if node.Kind != yaml.ScalarNode {
		d.fail(node, path, "expected a single value, found a list or a mapping (text that starts with [ or { needs quotes)")
		return
	}
	text := node.Value
	var err error
	if expand {
		text, err = expandSetting(text)
	}
	if err == nil {
		err = parseScalar(text, value)
	}
	if err != nil {
		d.fail(node, path, "%v", err)
	}
}

type mappingEntry struct{ key, value *yaml.Node }

// entries returns a mapping's entries, followed by those it merges with << and does not override.
func (d *decoder) entries(node *yaml.Node, path string) []mappingEntry {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode {
		d.fail(node, path, "expected key: value pairs")
		return nil
	}
	var own, merged []mappingEntry
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			for _, source := range value.Content {
				merged = append(merged, d.entries(source, path)...)
			}
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.entries(value, path)...)
		case seen[key.Value] != 0:
			d.fail(key, path, "the key %q is already given on line %d", key.Value, seen[key.Value])
		default:
			seen[key.Value] = key.Line
			own = append(own, mappingEntry{key, value})
		}
	}
	for _, entry := range merged {
		if seen[entry.key.Value] == 0 {
			seen[entry.key.Value] = entry.key.Line
			own = append(own, entry)
		}
	}
	return own
}

func settingPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func itemPath(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }
