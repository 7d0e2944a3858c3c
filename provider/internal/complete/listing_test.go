package complete

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/dshremote/dshremote/provider/internal/errand"
)

func TestFilesWhoseNamesDifferOnlyInInvalidBytesAreNotTakenForAFolder(t *testing.T) {
	find := func(_ context.Context, e errand.Errand) (string, error) {
		_, err := io.WriteString(e.Output, "./a\xe8\x00./a\xe9\x00./b\xe9\x00./b\xe9\x00")
		return "", err
	}
	listing, err := Tree{Root: "/"}.list(t.Context(), find, 10, "")
	if err != nil {
		t.Fatal(err)
	}
	want := []Candidate{{"b\uFFFD", true}, {"a\uFFFD", false}, {"a\uFFFD", false}}
	if got := listing.Best(Query{InFolder: true}, 10); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
