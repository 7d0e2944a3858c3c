package prompt

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dshremote/dshremote/sshpool"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ask": ask}) }

// ask puts a password and then a code question, within the time that its argument gives.
func ask() {
	limit, _ := time.ParseDuration(os.Args[1])
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for _, question := range []sshpool.Question{
		{Kind: sshpool.Password, Machine: "box", Hop: "gate", Text: "Password: "},
		{Kind: sshpool.Challenge, Machine: "box", Instruction: "Use your\x1b[2J token", Text: "Code: ", Echo: true},
	} {
		answer, err := New().Ask(ctx, question)
		fmt.Printf("%q %v\n", answer.Text, err)
	}
}

func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		return nil
	}})
}
