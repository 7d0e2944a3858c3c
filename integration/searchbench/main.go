//go:build linux

// Command searchbench times searches of the Go source tree on a machine without
// ripgrep, beside one that has it. docs/search.md explains the method.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/provider"
)

const runs = 5

func grep(pattern string) []string { return []string{"--no-config", "--json", "--regexp=" + pattern} }

var searches = []struct {
	name string
	args []string
}{
	{"grep `ErrShortWrite`", grep("ErrShortWrite")},
	{"grep `func \\(\\w+ \\*Reader\\)`", grep(`func \(\w+ \*Reader\)`)},
	{"grep `TODO`", grep("TODO")},
	{"grep `(?i)deadlock`", grep("(?i)deadlock")},
	{"grep `^[A-Z]{12,}\\s`, no literal", grep(`^[A-Z]{12,}\s`)},
	{"grep `\\w+\\d{9}\\s\\w`, no literal", grep(`\w+\d{9}\s\w`)},
	{"glob `*_test.go`", provider.GlobArgs("*_test.go")},
	{"glob `*`", provider.GlobArgs("*")},
}

func main() { timing.Main(run) }

func run(lab *timing.Lab) error {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	rg, err := lab.Ripgrep()
	if err != nil {
		return err
	}
	shares := map[string]string{"go": filepath.Join(strings.TrimSpace(string(goRoot)), "src")}
	with, withErr := lab.Start("with", timing.RTT, testhost.Config{Shares: shares, Programs: map[string]string{"rg": rg}}, "")
	without, withoutErr := lab.Start("without", timing.RTT, testhost.Config{Shares: shares, Hide: []string{"rg"}}, "")
	if err := errors.Join(withErr, withoutErr); err != nil {
		return err
	}

	fmt.Printf("\n| The Go source tree at %v, median of %d | Results | With rg, ms | Without, ms | Ratio |\n|---|---:|---:|---:|---:|\n", timing.RTT, runs)
	for _, search := range searches {
		var first []string
		on := func(route *timing.Route) timing.Work {
			return func() (time.Duration, error) {
				found, took, err := find(lab, route, search.args)
				if first == nil {
					first = found
				}
				if err == nil && !slices.Equal(found, first) {
					err = fmt.Errorf("%d results differ from rg's %d", len(found), len(first))
				}
				return took, err
			}
		}
		times, err := timing.Compare(runs, on(with), on(without))
		if err != nil {
			return fmt.Errorf("%s: %w", search.name, err)
		}
		fmt.Printf("| %s | %d | %d | %d | %.1f |\n", search.name, len(first), times[0].Milliseconds(), times[1].Milliseconds(), timing.Ratio(times[1], times[0]))
	}
	return nil
}

// find returns the files that a glob lists, or the file and line of each match, sorted.
func find(lab *timing.Lab, route *timing.Route, args []string) (found []string, took time.Duration, err error) {
	var stdout, stderr bytes.Buffer
	start := time.Now()
	exit, err := lab.Client.Subprocess.Ripgrep(context.Background(), provider.Command{
		Dir: route.Place(testhost.ShareRoot + "/go"), Argv: args, Stdout: &stdout, Stderr: &stderr,
	})
	if took = time.Since(start); err != nil || exit.Code != 0 {
		return nil, 0, errors.Join(err, fmt.Errorf("exit code %d: %s", exit.Code, &stderr))
	}
	for line := range bytes.Lines(stdout.Bytes()) {
		var event struct {
			Type string
			Data struct {
				Path struct{ Text string }
				Line int `json:"line_number"`
			}
		}
		if json.Unmarshal(line, &event) != nil {
			found = append(found, string(line))
		} else if event.Type == "match" {
			found = append(found, fmt.Sprint(event.Data.Path.Text, ":", event.Data.Line))
		}
	}
	slices.Sort(found)
	return found, took, nil
}
