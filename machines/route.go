package machines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A chain this long can only come from a ProxyJump that feeds on its own %h.
const maxNesting = 64

// Route resolves m, which need not be saved, as ssh would at this moment. It
// returns the jump hosts, nearest first, and then the machine itself. Only the
// first can have a ProxyCommand.
func (r *Registry) Route(ctx context.Context, m Machine) ([]Endpoint, error) {
	return r.route(ctx, m, nil)
}

// route follows ssh: the first hop of a list is reached by its own settings,
// which may name more hops, and each later one through the hop before it.
func (r *Registry) route(ctx context.Context, m Machine, trail []Machine) ([]Endpoint, error) {
	loops := slices.ContainsFunc(trail, func(seen Machine) bool { return seen.Name == m.Name && seen.SamePlace(m) })
	if trail = append(trail, m); loops || len(trail) > maxNesting {
		return nil, loopError(trail)
	}
	target, proxyJump, err := resolve(ctx, m)
	if err != nil {
		return nil, err
	}
	hops, err := r.hops(m, proxyJump)
	if err != nil || len(hops) == 0 {
		return []Endpoint{target}, err
	}
	route, err := r.route(ctx, hops[0], trail)
	if err != nil {
		return nil, err
	}
	for _, hop := range hops[1:] {
		next, _, err := resolve(ctx, hop)
		if err != nil {
			return nil, fmt.Errorf("jump host %s: %w", hop.Name, err)
		}
		next.ProxyCommand = ""
		route = append(route, next)
	}
	// Whoever gives --identity and --jump together has no other place to name the hop's key.
	for i, hop := range route {
		if slices.Contains(m.Jump, hop.Label) && hop.Owner == m.ID && len(hop.Identities) == 0 {
			route[i].SpareIdentities = m.Identities
		}
	}
	target.ProxyCommand = ""
	return append(route, target), nil
}

// hops lists m's own jump hosts, or else those of ssh_config. Only its own can
// name machines: an alias in ssh_config means what it means to ssh.
func (r *Registry) hops(m Machine, proxyJump []string) ([]Machine, error) {
	names := m.Jump
	if len(names) == 0 {
		names = proxyJump
	}
	hops := make([]Machine, len(names))
	for i, name := range names {
		hops[i] = Machine{ID: m.ID, Name: name, Destination: name, SSHConfig: m.SSHConfig, Remember: m.Remember, Strict: m.Strict}
		if len(m.Jump) == 0 {
			continue
		}
		registered, err := r.ByName(name)
		if err == nil {
			hops[i] = registered
		} else if _, unknown := errors.AsType[*UnknownNameError](err); !unknown {
			return nil, err
		}
	}
	return hops, nil
}

func loopError(trail []Machine) error {
	var names []string
	for _, m := range trail[:min(len(trail), 6)] {
		names = append(names, m.Name)
	}
	return fmt.Errorf("the jump hosts form a loop (%s): take one out of --jump or ProxyJump", strings.Join(names, " through "))
}

// Settings returns a value that changes when an edit to m, or to a machine that
// it jumps through, calls for a new connection. It does not read ssh_config.
func (r *Registry) Settings(m Machine) string {
	var settings strings.Builder
	seen := map[string]bool{m.ID: true}
	for queue := []Machine{m}; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		fmt.Fprintf(&settings, "%q %q %t %t %t %q %q", m.Destination, m.Identities, m.Agent, m.Password, m.Strict, m.SSHConfig, m.Options)
		for _, name := range m.Jump {
			hop, err := r.ByName(name)
			if err == nil {
				name = hop.ID
			}
			if err == nil && !seen[hop.ID] {
				seen[hop.ID], queue = true, append(queue, hop)
			}
			fmt.Fprintf(&settings, " %q", name)
		}
	}
	return settings.String()
}
