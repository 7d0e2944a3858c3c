package provider

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestAnEditChangesOnlyItsMatch(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringMatching(`[a-c é]{0,5}`), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "file's ending")
		typed := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "model's ending")
		head, tail := strings.Join(lines.Draw(t, "head"), ending)+ending, strings.Join(lines.Draw(t, "tail"), ending)
		replacement := lines.Draw(t, "replacement")

		edit := Edit{Old: "OLD" + typed + "TEXT", New: strings.Join(replacement, typed)}
		_, after, stored, err := edit.apply("f", head+"OLD"+ending+"TEXT"+tail, DefaultLimits.EditBytes)
		if want := head + strings.Join(replacement, ending) + tail; err != nil || stored != want || after != toLF(want) {
			t.Fatalf("stored %q, %v; want %q", stored, err, want)
		}
	})
}

func TestOnlyTheStartOfAFileDecidesItsLineEnding(t *testing.T) {
	// Each of these takes two of the 4096 units.
	if mostlyCRLF("\n" + strings.Repeat("😀", 2047) + "\r\n\r\n\r\n") {
		t.Error("line endings past the sample were counted")
	}
	if !mostlyCRLF("\n" + strings.Repeat("é", 4000) + "\r\n\r\n") {
		t.Error("the sample was measured in bytes")
	}
}

func TestTextIsJudgedAlikeInAnyChunking(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "😀", "\ufeff", "\xff", "\xf0\x9f", "\x00", strings.Repeat("b", 4095)}))
	rapid.Check(t, func(t *rapid.T) {
		content := []byte(strings.Join(pieces.Draw(t, "pieces"), ""))
		var passed bytes.Buffer
		var err error
		writer := newTextWriter(&passed)
		for rest := content; len(rest) > 0 && err == nil; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			_, err = writer.Write(rest[:size])
			rest = rest[size:]
		}
		if err == nil {
			err = writer.Close()
		}

		binary := bytes.IndexByte(content[:min(len(content), 8192)], 0) >= 0
		if errors.Is(err, errBinary) != binary || (err == nil) != (!binary && utf8.Valid(content)) {
			t.Fatalf("got %v", err)
		}
		if err == nil && passed.String() != strings.TrimPrefix(string(content), "\ufeff") {
			t.Fatal("the text was changed")
		}
	})
}

func TestAnEditIsMadeOnlyWhereItIsUnambiguous(t *testing.T) {
	text := rapid.StringMatching(`[ab$\\\n]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		file := text.Draw(t, "file")
		edit := Edit{Old: rapid.StringMatching(`[ab$\\\n]{1,2}`).Draw(t, "old"), New: text.Draw(t, "new"), ReplaceAll: rapid.Bool().Draw(t, "all")}
		between := strings.Split(file, edit.Old)
		want, code := strings.Join(between, edit.New), Code("")
		if len(between) == 1 {
			want, code = "", EditNotFound
		} else if len(between) > 2 && !edit.ReplaceAll {
			want, code = "", AmbiguousEdit
		}
		if _, _, stored, err := edit.apply("f", file, DefaultLimits.EditBytes); stored != want || CodeOf(err) != code {
			t.Fatalf("stored %q, %v; want %q, %s", stored, err, want, code)
		}
	})
}
