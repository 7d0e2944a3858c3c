//go:build linux

package shell

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/dshremote/dshremote/provider/internal/localsh"
)

// awkward favours the bytes that mean something to sh or to printf.
var awkward = rapid.SliceOf(rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte("'\"\\%$`\n -0\x00\x01\x1e\x7f\x81\xff"))))

func TestAnyBytesPassThroughARealShell(t *testing.T) {
	resident, err := (&Opener{Conn: localsh.Conn{}}).OpenResident(t.Context(), "", func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer resident.Close()
	rapid.Check(t, func(t *rapid.T) {
		data := awkward.Draw(t, "data")
		word := strings.ReplaceAll(string(data), "\x00", "")
		reply, err := resident.Call(t.Context(), "section printed\n"+Print(data)+
			"section quoted\n"+Command("printf %s", word)+
			"section line; nl='\n'\n"+OneLine(Command("printf %s", word)))
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{"printed": string(data), "quoted": word, "line": word} {
			if got, _ := reply.Find(name); string(got) != want {
				t.Fatalf("%s: got %q, want %q", name, got, want)
			}
		}
	})
}

func TestSectionsSurviveAnyChunking(t *testing.T) {
	const mark = "\x1eMARK"
	nearMisses := rapid.SliceOf(rapid.SampledFrom([]string{"\x1e", "\x1eM", "\x1eMAR", "\n", "x", strings.Repeat("y", 20_000)}))
	rapid.Check(t, func(t *rapid.T) {
		first, second := strings.Join(nearMisses.Draw(t, "first"), ""), strings.Join(nearMisses.Draw(t, "second"), "")
		whole := first + mark + "a\n" + second + mark + "end\n"
		chunk := rapid.SampledFrom([]func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader}).Draw(t, "chunking")

		reply, err := NewSections(chunk(strings.NewReader(whole)), mark).Reply()
		if err != nil || len(reply) != 2 || string(reply[0].Data) != first || reply[1].Name != "a" || string(reply[1].Data) != second {
			t.Fatalf("got %d sections, %v", len(reply), err)
		}
		cut := whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "cut")]
		if _, err := NewSections(strings.NewReader(cut), mark).Reply(); !errors.Is(err, ErrLost) {
			t.Fatalf("a cut reply gave %v", err)
		}
	})
}

func TestACutRequestRunsNothing(t *testing.T) {
	s, err := (&Opener{Conn: localsh.Conn{}}).Open(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	_, _ = io.WriteString(s.Stdin(), strings.TrimSuffix(OneLine("echo ran"), "\n"))
	_ = s.Stdin().Close()
	if output, _ := io.ReadAll(s.Stdout()); bytes.Contains(output, []byte("ran")) || len(output) == 0 {
		t.Errorf("the shell printed %q", output)
	}
}

func TestTheNamesOfEmptySectionsCountTowardsAReplysLimit(t *testing.T) {
	section := "#" + strings.Repeat("n", 30_000) + "\n"
	var sections []io.Reader
	for range 2 * maxReply / len(section) {
		sections = append(sections, strings.NewReader(section))
	}
	if _, err := NewSections(io.MultiReader(sections...), "#").Reply(); !errors.Is(err, ErrTooLong) {
		t.Errorf("got %v", err)
	}
}
