//go:build linux

// Command searchbench times searches of the Go source tree on a machine without
// ripgrep, beside one that has it. docs/search.md explains the method.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

const (
	roundTrip = 40 * time.Millisecond
	runs      = 11
)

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

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	packaged, _ := filepath.Glob(".tools/dsh/node_modules/@vscode/ripgrep-*/bin/rg")
	if len(packaged) == 0 {
		return errors.New("the rg that DSH ships is missing: run `make bench` from the top folder")
	}
	rg, err := os.ReadFile(packaged[0])
	if err != nil {
		return err
	}
	state, err := os.MkdirTemp("", "searchbench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)
	client := dshremote.Open(dshremote.Options{StateDir: state, WarmShells: 2})
	defer client.Close()

	shares := map[string]string{"go": filepath.Join(strings.TrimSpace(string(goRoot)), "src")}
	var trees [2]provider.Place
	for at, config := range []testhost.Config{
		{Hostname: "with", Shares: shares, Programs: map[string]string{"rg": string(rg)}},
		{Hostname: "without", Shares: shares, Hide: []string{"rg"}},
	} {
		host, err := testhost.Start(config)
		if err != nil {
			return err
		}
		defer host.Close()
		relay, err := testhost.StartRelay(host.Addr, roundTrip)
		if err != nil {
			return err
		}
		defer relay.Close()
		machine, err := client.Machines.Add(machines.Machine{
			Name: config.Hostname, Destination: host.Login + "@" + relay.Addr, Identities: []string{host.IdentityFile}, SSHConfig: os.DevNull,
		})
		if err != nil {
			return err
		}
		trees[at] = provider.Place{Machine: machine.ID, Path: testhost.ShareRoot + "/go"}
	}
	return compare(client, trees)
}

func compare(client *dshremote.Client, trees [2]provider.Place) error {
	fmt.Printf("\nThe Go source tree at %v RTT, median of %d\n\n", roundTrip, runs)
	fmt.Println("| Search | Results | With rg, ms | Without, ms | Ratio |\n|---|---:|---:|---:|---:|")
	for _, search := range searches {
		var times [2][]time.Duration
		var results [2]int
		// The machines take turns, so that a change in load reaches both alike.
		for range runs {
			for at, tree := range trees {
				var stdout, stderr bytes.Buffer
				start := time.Now()
				exit, err := client.Subprocess.Ripgrep(context.Background(), provider.Command{Dir: tree, Argv: search.args, Stdout: &stdout, Stderr: &stderr})
				times[at] = append(times[at], time.Since(start))
				if err != nil || exit.Code != 0 {
					return errors.Join(err, fmt.Errorf("%s: exit code %d: %s", search.name, exit.Code, &stderr))
				}
				results[at] = countResults(stdout.String())
			}
			if results[0] != results[1] {
				return fmt.Errorf("%s: %d results with rg, but %d without", search.name, results[0], results[1])
			}
		}
		with, without := timing.Median(times[0]), timing.Median(times[1])
		fmt.Printf("| %s | %d | %d | %d | %.1f |\n", search.name, results[0], with.Milliseconds(), without.Milliseconds(), float64(without)/float64(with))
	}
	return nil
}

func countResults(output string) (count int) {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "{") || strings.HasPrefix(line, `{"type":"match"`) {
			count++
		}
	}
	return count
}
