package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

type counter struct {
	Version int `json:"version"`
	Count   int `json:"count"`
}

func TestParallelChangesAreAllKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "counter.json")
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := Locked(path, func() error {
				stored := counter{Version: 1}
				if err := Read(path, 1, &stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
				stored.Count++
				return Write(path, stored)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	var stored counter
	if err := Read(path, 1, &stored); err != nil || stored.Count != 20 {
		t.Errorf("counted %d, %v", stored.Count, err)
	}
}

func TestOnlyASoundFileOfAKnownVersionIsRead(t *testing.T) {
	read := func(content string) error {
		path := filepath.Join(t.TempDir(), "counter.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(path, 1, &counter{})
	}
	for _, content := range []string{"", "null", "[]", "{}", `{"version":1`, `{"version":1,"count":"x"}`} {
		if _, damaged := errors.AsType[*DamagedError](read(content)); !damaged {
			t.Errorf("%q is not reported as damaged", content)
		}
	}
	if _, newer := errors.AsType[*NewerError](read(`{"version":2}`)); !newer {
		t.Error("a newer format is not refused")
	}
	if err := read("\ufeff{\r\n\"version\": 1\r\n}\r\n"); err != nil {
		t.Errorf("a file saved by Notepad: %v", err)
	}
}
