package statefile

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const writerVariable = "STATEFILE_TEST_WRITER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerVariable); path != "" {
		countForEver(path)
	}
	m.Run()
}

// countForEver prints a line for each count that it has stored.
func countForEver(path string) {
	for {
		// The padding makes a write long enough to be killed in.
		stored := struct {
			counter
			Padding string
		}{Padding: strings.Repeat("x", 100_000)}
		if err := Locked(path, func() error {
			if err := Read(path, 1, &stored); err != nil {
				return err
			}
			stored.Count++
			return Write(path, stored)
		}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println()
		time.Sleep(5 * time.Millisecond) // Lets the others have the lock.
	}
}

func TestTwentyWritersThatAreKilledLoseNothingThatTheyStored(t *testing.T) {
	const writers, lives = 20, 2
	path := filepath.Join(t.TempDir(), "counter.json")
	if err := Write(path, counter{Version: 1}); err != nil {
		t.Fatal(err)
	}
	var acknowledged atomic.Int64
	var running sync.WaitGroup
	for number := range uint64(writers) {
		running.Go(func() {
			random := rand.New(rand.NewPCG(1, number))
			for range lives {
				writer := exec.Command(os.Args[0])
				writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
				stdout, _ := writer.StdoutPipe()
				if err := writer.Start(); err != nil {
					t.Error(err)
					return
				}
				lines := bufio.NewReader(stdout)
				if _, err := lines.Peek(1); err != nil {
					t.Error("a writer failed")
				}
				time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
				_ = writer.Process.Kill()
				count, _ := io.Copy(io.Discard, lines)
				acknowledged.Add(count)
				_ = writer.Wait()
			}
		})
	}
	running.Wait()

	// Each may have been killed between storing a count and saying so.
	var stored counter
	if err, least := Read(path, 1, &stored), int(acknowledged.Load()); err != nil || stored.Count < least || stored.Count > least+writers*lives {
		t.Errorf("the file counts %d, and the writers %d: %v", stored.Count, least, err)
	}
}

func TestWhatAKilledWriterLeftIsSweptOnceItIsOld(t *testing.T) {
	dir := t.TempDir()
	for name, age := range map[string]time.Duration{tempPrefix + "old": 2 * abandonedAfter, tempPrefix + "new": 0, "other": 2 * abandonedAfter} {
		file, then := filepath.Join(dir, name), time.Now().Add(-age)
		if os.WriteFile(file, nil, 0o600) != nil || os.Chtimes(file, then, then) != nil {
			t.Fatal("cannot make", file)
		}
	}
	if err := Write(filepath.Join(dir, "file"), counter{Version: 1}); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); fmt.Sprint(left) != "[- "+tempPrefix+"new - file - other]" {
		t.Errorf("left: %v", left)
	}
}
