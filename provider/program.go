package provider

import (
	"context"
	"path"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// FindProgram returns the path of an executable file, given as an absolute path or
// as a name on the PATH that a command with env would have. It returns "" for none.
func (s *Subprocess) FindProgram(ctx context.Context, machine, name string, env map[string]string) (string, error) {
	if name == "" || strings.Contains(name, "/") && !path.IsAbs(name) {
		return "", errorf(BadInput, "command %q is a relative path; use an absolute path or a bare PATH name", name)
	}
	if err := checkNoNUL("the program's name or PATH", name, env["PATH"]); err != nil {
		return "", err
	}
	h := s.providers.host(machine)
	candidates := []string{name}
	if !path.IsAbs(name) {
		on, err := h.session(ctx)
		if err != nil {
			return "", err
		}
		environment, err := on.link.environment.Get(ctx)
		if err != nil {
			return "", h.unavailable(ctx, err)
		}
		candidates = nil
		for dir := range strings.SplitSeq(environment.With(env, nil).SearchPath, ":") {
			if path.IsAbs(dir) {
				candidates = append(candidates, path.Join(dir, name))
			}
		}
	}
	reply, err := h.ask(ctx, shell.Command("for candidate in", candidates...)+
		`do if [ -f "$candidate" ] && [ -x "$candidate" ]; then section found; printf '%s\n' "$candidate"; break; fi; done`)
	return reply.Line("found"), err
}
