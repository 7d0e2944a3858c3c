//go:build linux

// Command guibench times the GUI in Chromium, against real `dsh web`, beside
// OpenSSH's client. docs/benchmarks.md explains the method.
package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/testhost"
	"github.com/dshremote/dshremote/integration/timing"
)

const (
	runs = 7

	small, large = 20, 10_000
	makeFolders  = `cd; for size in %d %d; do mkdir $size; (cd $size; seq -f part%%.0f $size | xargs mkdir); done`
)

func main() { timing.Main(run) }

func run(lab *timing.Lab) error {
	box, err := lab.Start("box", timing.RTT, testhost.Config{}, fmt.Sprintf(makeFolders, small, large))
	if err != nil {
		return err
	}
	master, err := box.Master()
	if err != nil {
		return err
	}
	url, err := startDSH(lab, box)
	if err != nil {
		return err
	}
	p := openPage(url, lab.Dir)
	defer p.close()

	entering := func(title string, size int) timing.Row {
		return timing.Row{Name: title, Runs: runs,
			Baseline: printing(size, master, fmt.Sprintf("find %d -mindepth 1 -maxdepth 1 -xtype d", size)),
			Ours:     p.work("enter", strconv.Itoa(size))}
	}
	return timing.Table("ssh, at 40 ms", "GUI",
		entering("enter a folder of 20", small),
		entering("enter a folder of 10,000", large),
		timing.Row{Name: "open a new workspace", Runs: runs, Baseline: printing(1, master, "cd 20/part1 && pwd -P"), Ours: p.work("open", strconv.Itoa(small))},
		timing.Row{Name: "test the connection", Runs: runs, Baseline: printing(1, box.SSH, "uname -sm"), Ours: p.work("test")},
	)
}

// startDSH serves the page from a computer that knows the machine.
func startDSH(lab *timing.Lab, box *timing.Route) (url string, err error) {
	kit, err := dsh.NewWebKit()
	if err != nil {
		return "", err
	}
	lab.Defer(kit.Close)
	client, err := kit.BootClient()
	if err != nil {
		return "", err
	}
	lab.Defer(client.Close)
	if _, err := client.Connect("box", box.Host, box.Addr, testhost.Project); err != nil {
		return "", err
	}
	web, err := client.StartWeb(dsh.WorkspaceWrite)
	if err != nil {
		return "", err
	}
	lab.Defer(func() { web.Close() })
	return web.URL, nil
}

// printing runs a command that must print so many lines.
func printing(lines int, ssh func(string) *exec.Cmd, command string) timing.Work {
	return func() (time.Duration, error) {
		output, took, err := timing.Output(ssh(command))
		if got := bytes.Count(output, []byte("\n")); err == nil && got != lines {
			err = fmt.Errorf("`%s` printed %d lines, not %d", command, got, lines)
		}
		return took, err
	}
}
