package transfer

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStripesCoverAFileOnceFromWholeBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Int64Range(0, 4096).Draw(t, "blocks")*block + rapid.SampledFrom([]int64{0, 1, block - 1}).Draw(t, "rest")
		var end int64
		ended := false
		for s := range stripes(size, rapid.Bool().Draw(t, "narrow")) {
			if ended || s.offset != end || s.offset%block != 0 || !s.last && s.length%block != 0 {
				t.Fatalf("%+v follows %d", s, end)
			}
			end, ended = end+s.length, s.last
		}
		if !ended || end != size {
			t.Fatalf("the stripes end at %d of %d", end, size)
		}
	})
}

func TestAPlanHoldsEachFileOnceAndFitsACommand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var entries []entry
		left := map[string]bool{}
		for at, size := range rapid.SliceOf(rapid.Int64Range(0, 2*largestInBatch)).Draw(t, "sizes") {
			name := fmt.Sprint(at, strings.Repeat("n", rapid.IntRange(0, 4000).Draw(t, "length")))
			entries, left[name] = append(entries, entry{name: name, size: size}), true
		}
		batches, planned := plan(entries, rapid.Bool().Draw(t, "narrow"))
		for _, batch := range batches {
			names := 0
			for _, e := range batch {
				names += len(e.name)
			}
			if planned = append(planned, batch...); names > 2*maxArguments {
				t.Fatalf("a batch's names take %d bytes", names)
			}
		}
		for _, e := range planned {
			delete(left, e.name)
		}
		if len(planned) != len(entries) || len(left) > 0 {
			t.Fatalf("%d of %d are planned, and %d are not", len(planned), len(entries), len(left))
		}
	})
}

func TestNoListedNameLeadsOutOfItsFolder(t *testing.T) {
	const status = "81a4 644 0 0 1 5 1 2 2001-02-03 04:05:06.5 +0000 2001-02-03 04:05:06.5 +0000 "
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{".", "..", "/", "a", " ", "\n", `\`, "\x00"})).Draw(t, "name"), "")
		var listing surveyed
		_, _ = listing.Write([]byte(status + name + "//\n"))
		for _, e := range listing.entries {
			if isLocalName(e.name) && !strings.HasPrefix(filepath.Join("top", e.name)+string(filepath.Separator), "top"+string(filepath.Separator)) || strings.Contains("/"+e.name+"/", "/../") {
				t.Fatalf("%q is listed as %q", name, e.name)
			}
		}
	})
}
