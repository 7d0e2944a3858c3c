package prompt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dshremote/dshremote/sshpool"
)

// askProgram speaks OpenSSH's protocol: the question is the only argument, the
// answer is the first line of stdout, and failing means that it was cancelled.
func askProgram(ctx context.Context, program string, question sshpool.Question) (sshpool.Answer, error) {
	command := exec.CommandContext(ctx, program, render(question))
	command.WaitDelay = 2 * time.Second // Any less cuts the answer short on a busy computer.
	if question.Kind == sshpool.Reconnect {
		command.Env = append(os.Environ(), "SSH_ASKPASS_PROMPT=confirm")
	}
	output, err := command.Output()
	if _, cancelled := errors.AsType[*exec.ExitError](err); cancelled {
		return sshpool.Answer{}, errCancelled
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return sshpool.Answer{}, fmt.Errorf("%w (SSH_ASKPASS does not run: %w)", sshpool.ErrNobodyToAsk, err)
	}
	line, _, _ := strings.Cut(string(output), "\n")
	line = strings.TrimSuffix(line, "\r")
	if question.Kind == sshpool.Reconnect {
		// A dialog with buttons answers by its status, and prints nothing.
		return sshpool.Answer{Yes: !strings.EqualFold(line, "no")}, nil
	}
	return answer(question, line), nil
}
