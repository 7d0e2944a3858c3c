//go:build linux

package shell

import (
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"unicode"

	"github.com/dshremote/dshremote/provider/internal/localsh"
)

func TestALibraryIsReadToItsEndAndNoFurther(t *testing.T) {
	// It is longer than a pipe holds, and so comes in parts.
	s, err := (&Opener{Conn: localsh.Conn{}}).OpenWith(t.Context(), strings.Repeat(":\n", 50_000)+"pass_on() { cat; }\n\n")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	_ = s.Eval("pass_on")
	_, _ = io.WriteString(s.Stdin(), "input")
	_ = s.Stdin().Close()
	if output, _ := io.ReadAll(s.Stdout()); string(output) != s.tag+"\ninput" {
		t.Errorf("the shell printed %q", output)
	}
}

func TestEveryLibraryIsASCII(t *testing.T) {
	provider, scripts := os.DirFS("../.."), 0
	err := fs.WalkDir(provider, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".sh" {
			return err
		}
		scripts++
		source, err := fs.ReadFile(provider, file)
		if strings.ContainsFunc(Library(string(source)), func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("%s is not", file)
		}
		return err
	})
	if err != nil || scripts == 0 {
		t.Fatalf("found %d scripts: %v", scripts, err)
	}
}
