package search

import (
	"bytes"
	"io"
)

// maxWithheld holds whatever a loader, a shell or a version manager says of an rg that cannot start.
const maxWithheld = 16 << 10

// Witness watches a run of a real rg, which may have been removed or broken since it was
// probed. It withholds the complaints, so that a search without it can still take its place.
type Witness struct {
	stdout, stderr io.Writer

	printed  bool // by Stdout's writer
	withheld []byte
	passing  bool // there were too many complaints to withhold
}

// NewWitness passes on to stdout and stderr.
func NewWitness(stdout, stderr io.Writer) *Witness { return &Witness{stdout: stdout, stderr: stderr} }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// Stdout is for the run's results.
func (w *Witness) Stdout() io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		w.printed = w.printed || len(data) > 0
		return w.stdout.Write(data)
	})
}

// Stderr is for its complaints.
func (w *Witness) Stderr() io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		w.withheld = append(w.withheld, data...)
		if w.passing = w.passing || len(w.withheld) > maxWithheld; w.passing {
			return len(data), w.Flush()
		}
		return len(data), nil
	})
}

// Doubts reports whether the run, which has ended, passed nothing on and did not end as rg does.
// A loader that misses a symbol's version exits with 1, which must not be taken for no matches.
func (w *Witness) Doubts(exitCode int) bool {
	switch {
	case w.printed || w.passing:
		return false
	case exitCode == foundNothing:
		return len(w.withheld) > 0
	case exitCode == failed:
		return !bytes.HasPrefix(w.withheld, []byte("rg: "))
	}
	return true
}

// Flush passes on what was withheld.
func (w *Witness) Flush() (err error) {
	if len(w.withheld) > 0 {
		_, err = w.stderr.Write(w.withheld)
	}
	w.withheld = nil
	return err
}
