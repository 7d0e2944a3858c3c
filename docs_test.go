package dshremote

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func contents(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	names, err := exec.Command("git", append([]string{"ls-files", "--cached", "--others", "--exclude-standard"}, patterns...)...).Output()
	if err != nil || len(names) == 0 {
		t.Fatalf("cannot list %v: %v", patterns, err)
	}
	files := map[string]string{}
	for name := range strings.FieldsSeq(string(names)) {
		text, _ := os.ReadFile(name) // It may be deleted and not yet committed.
		files[name] = string(text)
	}
	return files
}

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	var source strings.Builder
	for _, text := range contents(t, "*.go", "provider", "plugin/src", ":!*_test.go", ":!integration") {
		source.WriteString(text)
	}
	const page = "docs/troubleshooting.md"
	quotes := regexp.MustCompile("(?m)^\\| `([^`]+)`").FindAllStringSubmatch(contents(t, page)[page], -1)
	if len(quotes) == 0 {
		t.Fatal("the page quotes no message")
	}
	for _, quote := range quotes {
		// Cordis words this one.
		if quote[1] != "invalid config" && !strings.Contains(source.String(), quote[1]) {
			t.Errorf("no message holds %q", quote[1])
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages := contents(t, "*.md", ":!*testdata*")
	link, heading, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\d _-]`)
	places := map[string]bool{}
	for name, text := range pages {
		for _, title := range heading.FindAllStringSubmatch(text, -1) {
			places[filepath.Clean(name)+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	for name, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			file := filepath.Clean(name)
			if found[1] != "" {
				file = filepath.Join(filepath.Dir(name), found[1])
			}
			if _, err := os.Stat(file); err != nil || found[2] != "" && !places[file+"#"+found[2]] {
				t.Errorf("%s: %s leads nowhere", name, found[0])
			}
		}
	}
}
