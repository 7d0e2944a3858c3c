//go:build linux

// Command cpbench times dshremote cp beside scp, and a keystroke of "@".
// docs/files-and-ports.md explains the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

	// scp takes several round trips for each file, and so over ten minutes for the whole tree. It gets one of its folders.
	folders, filesEach = 100, 50

	makeFiles = `head -c 256M /dev/urandom >large; truncate -s 2G huge
for folder in $(seq %d); do mkdir -p many/$folder; head -c $((%d * 4096)) /dev/urandom | split -b 4096 - many/$folder/; done`
	makeProject = `perl -e 'for $p (1..50) { mkdir "package$p"; for $m (1..40) { mkdir "package$p/module$m"; open F, ">package$p/module$m/Component$_.test.tsx" for 1..50 } }'`
	sshConfig   = "Host box\n HostName %s\n Port %s\n User %s\n IdentityFile %s\n IdentityAgent none\n" +
		" UserKnownHostsFile %s/known_hosts\n StrictHostKeyChecking accept-new\n LogLevel error\n"

	far = "box:" + testhost.Project
)

// bench is one machine, as scp and as dshremote know it, and a local folder. Both hold the same files.
type bench struct {
	host   *testhost.Host
	relay  *testhost.Relay
	client *dshremote.Client
	dir    string
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	var b bench
	if b.host, err = testhost.Start(testhost.Config{}); err != nil {
		return err
	}
	defer b.host.Close()
	if b.relay, err = testhost.StartRelay(b.host.Addr, 0); err != nil {
		return err
	}
	defer b.relay.Close()
	if b.dir, err = os.MkdirTemp("", "cpbench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	b.client = dshremote.Open(dshremote.Options{StateDir: filepath.Join(b.dir, "dshremote"), WarmShells: 2})
	defer b.client.Close()

	address, port, _ := net.SplitHostPort(b.relay.Addr)
	config := filepath.Join(b.dir, "config")
	if err := os.WriteFile(config, fmt.Appendf(nil, sshConfig, address, port, b.host.Login, b.host.IdentityFile, b.dir), 0o600); err != nil {
		return err
	}
	machine, err := b.client.Machines.Add(machines.Machine{Name: "box", Destination: "box", SSHConfig: config})
	if err != nil {
		return err
	}
	if _, err := b.onBoth(fmt.Sprintf(makeFiles, folders, filesEach)); err != nil {
		return err
	}
	project := provider.Place{Machine: machine.ID, Path: testhost.Project}
	return errors.Join(b.besideSCP(), b.memory(), b.smallCalls(project), b.keystrokes(project))
}

// onBoth returns what a script prints here and there, joined.
func (b bench) onBoth(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.dir
	here, hereErr := cmd.Output()
	there, thereErr := b.host.Run(testhost.User, script)
	return string(here) + there, errors.Join(hereErr, thereErr)
}

// ends names a copy of name as "copy" on the other side.
func (b bench) ends(name string, up bool) []string {
	if up {
		return []string{b.dir + "/" + name, far + "/copy"}
	}
	return []string{far + "/" + name, b.dir + "/copy"}
}

func (b bench) ours(name string, up bool) *exec.Cmd {
	cmd := exec.Command("bin/dshremote", append([]string{"cp", "-r"}, b.ends(name, up)...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "DSH_HOME="+b.dir), os.Stderr
	return cmd
}

func (b bench) scp(name string, up bool) *exec.Cmd {
	cmd := exec.Command("scp", append([]string{"-qrpF", b.dir + "/config"}, b.ends(name, up)...)...)
	cmd.Stderr = os.Stderr
	return cmd
}

// timeCopy runs a copy, checks it against its source, and removes it.
func (b bench) timeCopy(cmd *exec.Cmd, name string, up bool) (time.Duration, error) {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w", cmd, err)
	}
	took := time.Since(start)
	sums, err := b.onBoth(`sum() { find "$1" -type f | sort | xargs cat | cksum; }; sum ` + name + `; [ ! -e copy ] || sum copy; rm -rf copy`)
	lines := strings.Split(strings.TrimSpace(sums), "\n")
	if err != nil || len(lines) != 3 {
		return 0, errors.Join(err, fmt.Errorf("%s made no copy", cmd))
	}
	// Up, the lines are: source, other, copy. Down: other, copy, source.
	if up && lines[0] != lines[2] || !up && lines[1] != lines[2] {
		return 0, fmt.Errorf("%s made a wrong copy", cmd)
	}
	return took, nil
}

func way(up bool) string {
	if up {
		return "to the machine"
	}
	return "from it"
}

func (b bench) besideSCP() error {
	fmt.Println("\ncp beside scp, login included\n\n| Copy | RTT, ms | Runs | dshremote, s | scp, s | Times as fast |\n|---|---:|---:|---:|---:|---:|")
	for _, row := range []struct {
		label, ours, theirs string
		rtt                 time.Duration
		runs, share         int
	}{
		{"256 MiB", "large", "large", 0, 3, 1},
		{"256 MiB", "large", "large", roundTrip, 2, 1},
		{"5,000 files of 4 KiB", "many", "many/1", roundTrip, 1, folders},
	} {
		b.relay.SetRTT(row.rtt)
		for _, up := range []bool{true, false} {
			var ours, theirs []time.Duration
			for range row.runs {
				our, ourErr := b.timeCopy(b.ours(row.ours, up), row.ours, up)
				their, theirErr := b.timeCopy(b.scp(row.theirs, up), row.theirs, up)
				if err := errors.Join(ourErr, theirErr); err != nil {
					return err
				}
				ours, theirs = append(ours, our), append(theirs, their)
			}
			our, their, note := timing.Median(ours), timing.Median(theirs), ""
			if row.share > 1 {
				login, err := b.timeCopy(b.scp("many/1/aa", up), "many/1/aa", up)
				if err != nil {
					return err
				}
				note = fmt.Sprintf(", from %.1f for %d files", their.Seconds(), filesEach)
				their = login + (their-login)*time.Duration(row.share)
			}
			fmt.Printf("| %s, %s | %d | %d | %.2f | %.2f%s | %.1f |\n",
				row.label, way(up), row.rtt.Milliseconds(), row.runs, our.Seconds(), their.Seconds(), note, their.Seconds()/our.Seconds())
		}
	}
	return nil
}

func (b bench) memory() error {
	b.relay.SetRTT(0)
	fmt.Println("\n| Copy of 2 GiB | Peak memory, MiB |\n|---|---:|")
	for _, up := range []bool{true, false} {
		cmd := b.ours("huge", up)
		if err := cmd.Start(); err != nil {
			return err
		}
		// Its rusage would not do: that starts at its parent's size.
		peakKiB := 0
		for running := true; running; time.Sleep(10 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			var rest string
			_, rest, running = strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(rest, &peakKiB)
		}
		err := cmd.Wait()
		if _, tidyErr := b.onBoth("rm -f copy"); err != nil || tidyErr != nil {
			return errors.Join(err, tidyErr)
		}
		fmt.Printf("| %s | %d |\n", way(up), peakKiB>>10)
	}
	return nil
}

func spread(times []time.Duration) string {
	return fmt.Sprintf("%d | %.1f | %.1f", len(times), timing.Median(times).Seconds()*1000, slices.Max(times).Seconds()*1000)
}

// smallCalls stats a file, again and again, through the client that is copying.
func (b bench) smallCalls(project provider.Place) error {
	b.relay.SetRTT(roundTrip)
	fmt.Printf("\n| Through the Go API, at %v RTT | Calls | Median, ms | Slowest, ms |\n|---|---:|---:|---:|\n", roundTrip)
	ctx := context.Background()
	for _, up := range []bool{true, false} {
		source, sourceErr := b.client.Locate(ctx, b.ends("large", up)[0])
		destination, destinationErr := b.client.Locate(ctx, b.ends("large", up)[1])
		_, err := b.client.FS.Stat(ctx, provider.Target{Place: project})
		if err := errors.Join(sourceErr, destinationErr, err); err != nil {
			return err
		}
		copied := make(chan error, 1)
		go func() { copied <- b.client.FS.Copy(ctx, source, destination, provider.CopyOptions{}) }()
		var times []time.Duration
		for len(times) == 0 || len(copied) == 0 && err == nil {
			start := time.Now()
			_, err = b.client.FS.Stat(ctx, provider.Target{Place: project})
			times = append(times, time.Since(start))
		}
		if err := errors.Join(err, <-copied); err != nil {
			return err
		}
		fmt.Printf("| A stat while 256 MiB go %s | %s |\n", way(up), spread(times))
	}
	return nil
}

// keystrokes types at a person's pace, so that the listing is refreshed meanwhile.
func (b bench) keystrokes(project provider.Place) error {
	if _, err := b.host.Run(testhost.User, "rm -rf ./*; "+makeProject); err != nil {
		return err
	}
	var times []time.Duration
	for _, word := range []string{"c", "component37.test", "p12m30c4", "package7/module21/comp", "tsx"} {
		for end := 1; end <= len(word); end++ {
			start := time.Now()
			found, err := b.client.FS.Complete(context.Background(), project, word[:end], provider.CompleteOptions{Limit: 20, Excluded: []string{".git", "node_modules"}})
			if times = append(times, time.Since(start)); err != nil || len(found) == 0 {
				return errors.Join(err, fmt.Errorf("nothing completes %q", word[:end]))
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	fmt.Printf("| The first `@` search of 100,000 files | %s |\n| Each later keystroke | %s |\n", spread(times[:1]), spread(times[1:]))
	return nil
}
