//go:build linux

package provider_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/provider"
)

// open returns a client and a scratch folder on this computer. With a target such
// as "box:/srv/app", or an anchor, the same examples run on that machine.
func open(ctx context.Context) (*dshremote.Client, provider.Place, func()) {
	scratch, err := os.MkdirTemp("", "example-")
	check(err)
	client := dshremote.Open(dshremote.Options{StateDir: filepath.Join(scratch, "state")})
	dir, err := client.Locate(ctx, scratch)
	check(err)
	return client, dir, func() {
		check(client.Close())
		check(os.RemoveAll(scratch))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A version guards an edit against changes that the editor has not seen.
func ExampleFS_Edit() {
	ctx := context.Background()
	client, dir, done := open(ctx)
	defer done()

	place, err := client.Join(dir, "greeting.txt")
	check(err)
	file := provider.Target{Place: place}
	policy := provider.Policy{Mode: provider.WorkspaceWrite, Workspace: dir.Path}
	written, err := client.FS.Write(ctx, file, strings.NewReader("hello\n"), provider.WriteOptions{Policy: policy})
	check(err)

	edited, err := client.FS.Edit(ctx, file, provider.Edit{Old: "hello", New: "goodbye"}, written.Version, policy)
	check(err)
	fmt.Print(edited.After)

	_, err = client.FS.Edit(ctx, file, provider.Edit{Old: "goodbye", New: "again"}, written.Version, policy)
	fmt.Println(provider.CodeOf(err))
	// Output:
	// goodbye
	// FS_STALE_VERSION
}

// No shell comes between the arguments and the program.
func ExampleSubprocess_Run() {
	ctx := context.Background()
	client, dir, done := open(ctx)
	defer done()

	exit, err := client.Subprocess.Run(ctx, provider.Command{
		Dir: dir, Argv: []string{"tr", "a-z ", "A-Z$"}, Policy: provider.Unconfined,
		Stdin: strings.NewReader("it works\n"), Stdout: os.Stdout,
	})
	check(err)
	fmt.Println(exit.Code)
	// Output:
	// IT$WORKS
	// 0
}

// A timeout ends the script and everything that it started.
func ExampleBash_Run() {
	ctx := context.Background()
	client, dir, done := open(ctx)
	defer done()

	result, err := client.Bash.Run(ctx, provider.Script{
		Command: provider.Command{Dir: dir, Policy: provider.Unconfined},
		Text:    "sleep 60 | cat",
		Timeout: 200 * time.Millisecond,
	})
	check(err)
	fmt.Println(result.TimedOut, result.Signal)
	// Output: true SIGTERM
}
