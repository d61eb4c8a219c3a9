package campaign

import (
	"slices"
	"testing"
)

func TestLogFilesAreCheckedAndFilledIn(t *testing.T) {
	bad := Logs{Files: []string{"/log/{service}.log", "{service}.log", "/log/all.log"}, Services: map[string][]string{"api": {"/log/*.log"}}}
	var paths []string
	for _, problem := range bad.validate() {
		paths = append(paths, problem.Path)
	}
	if want := []string{"logs.files[1]", "logs.files[2]", "logs.services.api[0]"}; !slices.Equal(paths, want) {
		t.Errorf("problems at %v, want %v", paths, want)
	}
	good := Logs{Files: bad.Files[:1], Services: map[string][]string{"api": {"/log/api.log", "/log/web.log"}}}
	if files := good.FilesOf("api"); !slices.Equal(files, good.Services["api"]) {
		t.Error(files)
	}
}
