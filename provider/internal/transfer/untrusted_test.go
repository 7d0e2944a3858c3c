package transfer

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAListingOfHugeNamesEndsEarly(t *testing.T) {
	record := []byte("81a4 644 0 0 1 0 1 1 2020-01-01 00:00:00 +0000 2020-01-01 00:00:00 +0000 ./" + strings.Repeat("n", 60_000) + "//\n")
	found := surveyed{names: maxNames - 100_000}
	if _, err := found.Write(record); err != nil {
		t.Fatal(err)
	}
	if _, err := found.Write(record); !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatRunsFarPastItsListedSizeDoesNotFillTheDisk(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	var header bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "small", Size: 1 << 40}); err != nil {
		t.Fatal(err)
	}
	d := download{copying: &copying{Progress: func(Progress) {}}, root: root}
	in := unpacking{download: d, meter: meter{copying: d.copying}, wanted: map[string]entry{"small": {name: "small", size: 1}}, got: map[string]staged{}}
	if err := in.unpack(io.MultiReader(&header, bytes.NewReader(make([]byte, maxGrowth+1<<20)))); !errors.Is(err, errEndless) {
		t.Errorf("got %v", err)
	}
}
