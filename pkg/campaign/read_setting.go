package campaign

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cimut/pkg/secret"
)

// Setting is a key of a section of the file, and the field that holds it.
type Setting struct {
	Name string
	Type reflect.Type
	// Index is for reflect.Value.FieldByIndex.
	Index []int
}

var settingsByType sync.Map

// SettingsOf returns the keys of a section: its fields by their JSON names, with embedded sections inline.
func SettingsOf(section reflect.Type) []Setting {
	if known, ok := settingsByType.Load(section); ok {
		return known.([]Setting)
	}
	var settings []Setting
	for _, field := range reflect.VisibleFields(section) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" && field.Tag.Get("yaml") != "-" {
			settings = append(settings, Setting{Name: name, Type: field.Type, Index: field.Index})
		}
	}
	settingsByType.Store(section, settings)
	return settings
}

var (
	// verbatimSections hold source text or commands, or references that the service using them resolves.
	verbatimSections = []string{"faults", "patterns", "mask", "commands", "headers"}
	commandKeys      = []string{"run", "command", "build", "reset", "before", "after", "cleanup", "health"}
)

// verbatim reports whether ${NAME} stays as it is in this setting and all below it.
func (s Setting) verbatim() bool {
	holdsText := s.Type.Kind() == reflect.String || s.Type.Kind() == reflect.Map && s.Type.Elem().Kind() == reflect.String
	return slices.Contains(verbatimSections, s.Name) || holdsText && slices.Contains(commandKeys, s.Name)
}

// variableUse matches the escape $${, then ${NAME} or ${NAME:-default}, then any other ${.
var variableUse = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^}]*)?\}|\$\{`)

const secretAdvice = "settings are stored with the results, so send it as ${NAME} under a step's headers, " +
	"or name it with password_file or password_env"

// expandSetting fills in variables from the environment, and refuses a result that holds a secret.
func expandSetting(text string) (string, error) {
	var causes []string
	expanded := variableUse.ReplaceAllStringFunc(text, func(use string) string {
		if use == "$${" {
			return "${"
		}
		parts := variableUse.FindStringSubmatch(use)
		name, fallback := parts[1], parts[2]
		value := os.Getenv(name)
		switch {
		case name == "":
			causes = append(causes, "write a variable as ${NAME} or ${NAME:-default}, and a literal ${ as $${")
		case holdsSecret(name+"=value") && !namesFile(value):
			causes = append(causes, fmt.Sprintf("${%s} would put a secret here: %s", name, secretAdvice))
		case value == "" && fallback == "":
			causes = append(causes, fmt.Sprintf("the variable %s is not set, or empty", name))
		case value == "":
			return strings.TrimPrefix(fallback, ":-")
		}
		return value
	})
	if len(causes) > 0 {
		return "", errors.New(strings.Join(causes, "; "))
	}
	if secret.InURL(expanded) || expanded != text && holdsSecret(expanded) {
		return "", errors.New("this would hold a password or a token: " + secretAdvice)
	}
	return expanded, nil
}

func holdsSecret(text string) bool { return secret.Mask(text) != text }

// namesFile tells a variable such as SSH_PRIVATE_KEY that holds a path from one that holds the secret itself.
func namesFile(value string) bool {
	_, err := os.Stat(value)
	return err == nil && strings.Contains(value, "/")
}
