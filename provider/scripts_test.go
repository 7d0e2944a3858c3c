package provider

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"testing"
)

// The scripts meet in the resident shell, where a later function would replace an earlier one.
func TestNoTwoScriptsDefineTheSameFunction(t *testing.T) {
	definition := regexp.MustCompile(`(?m)^(\w+)\(\) `)
	definedIn := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".sh" {
			return err
		}
		script, err := os.ReadFile(file)
		for _, match := range definition.FindAllStringSubmatch(string(script), -1) {
			if other := definedIn[match[1]]; other != "" && other != file {
				t.Errorf("%s and %s both define %s", other, file, match[1])
			}
			definedIn[match[1]] = file
		}
		return err
	})
	if err != nil || len(definedIn) == 0 {
		t.Fatalf("found %d functions: %v", len(definedIn), err)
	}
}
