package provider

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

var (
	drivePath  = regexp.MustCompile(`(?s)^(?://\?/)?([A-Za-z]):(/.*)?$`)
	driveMount = regexp.MustCompile(`(?s)^([a-z])(/.*)?$`)
)

// isMounted tells a drive from the empty folder that stays where one was.
const isMounted = `is_mounted() { [ -d "$1" ] && [ "$(stat -c %d -- "$1/.")" != "$(stat -c %d -- "$1/..")" ] && section mounted && echo yes; }` + "\n"

// distribution is nil unless the link leads to a WSL distribution.
func (l *link) distribution() *transport.Distribution {
	if conn, ok := l.conn.(transport.InDistribution); ok {
		return new(conn.Distribution())
	}
	return nil
}

// distributionVariables tell a command that it runs in a distribution.
func (l *link) distributionVariables() map[string]string {
	d := l.distribution()
	if d == nil {
		return nil
	}
	return map[string]string{"DSH_WSL_DISTRO": d.Name, "DSH_WSL_SHELL": d.Shell, "DSH_WSL_HOME": d.Home}
}

// linuxPath translates, if the machine is a WSL distribution, what people and
// models write there: a path on its share, one on a Windows drive, and ~.
// Only the last two may have to start the distribution.
func (p *Providers) linuxPath(ctx context.Context, machine, name string) (string, error) {
	shared, file, onShare := machines.ParseShare(name)
	drive := drivePath.FindStringSubmatch(strings.ReplaceAll(name, `\`, "/"))
	atHome := name == "~" || strings.HasPrefix(name, "~/")
	if !onShare && drive == nil && !atHome && !strings.HasPrefix(name, `\\`) {
		return name, nil
	}
	m, _ := p.config.Machines.ByID(machine) // The call that follows reports a missing one.
	distro, isDistro := m.Distro()
	switch {
	case !isDistro:
		return name, nil
	case onShare && strings.EqualFold(shared, distro.Name):
		return file, nil
	case onShare:
		return "", errorf(OtherMachine, `"%s" is in the WSL distribution %s, and this is %s: open a workspace in that one`, name, shared, distro.Name)
	case drive == nil && !atHome:
		return "", errorf(BadInput, `"%s" is a Windows network path, which %s does not see: mount it there, and give its Linux path`, name, distro.Name)
	}

	h := p.host(machine)
	on, err := h.link(ctx)
	if err != nil {
		return "", err
	}
	d := on.distribution()
	if d == nil { // It has just been edited.
		return name, nil
	}
	if atHome {
		return path.Join("/", d.Home, name[1:]), nil
	}
	return h.onDrive(ctx, *d, drive[1], drive[2])
}

func (h *host) onDrive(ctx context.Context, d transport.Distribution, letter, file string) (string, error) {
	if d.AutomountRoot == "" {
		return "", errorf(NotFound, "%s mounts no Windows drive: turn [automount] on in its /etc/wsl.conf, or give the machine an automount root", d.Name)
	}
	mount := path.Join(d.AutomountRoot, strings.ToLower(letter))
	reply, err := h.ask(ctx, isMounted+shell.Command("is_mounted", mount))
	if err != nil {
		return "", err
	}
	if reply.Line("mounted") == "" {
		return "", errorf(NotFound, "the Windows drive %s: is not mounted at %s in %s: check the letter, or mount it with `sudo mount -t drvfs %[1]s: %[2]s`", strings.ToUpper(letter), mount, d.Name)
	}
	// As on Windows, ".." does not lead off the drive.
	return path.Join(mount, path.Join("/", file)), nil
}

// WindowsPath returns the name by which Windows opens a place in a WSL
// distribution, or "" for a place on any other machine.
func (p *Providers) WindowsPath(ctx context.Context, place Place) (string, error) {
	m, err := p.config.Machines.ByID(place.Machine)
	if _, isDistro := m.Distro(); !isDistro {
		return "", err
	}
	// The share does not follow links.
	target, _, err := p.FS.Resolve(ctx, place)
	if err != nil {
		return "", err
	}
	on, err := p.host(place.Machine).link(ctx)
	if err != nil || on.distribution() == nil {
		return "", err
	}
	if strings.ContainsAny(target.Real, `\:*?"<>|`) {
		return "", errorf(BadInput, "Windows has no name for %q, which holds a character that it forbids: rename it, or open it inside the distribution", target.Real)
	}
	d := on.distribution()
	name := "//wsl.localhost/" + d.Name + target.Real
	// The share refuses the drives.
	if rest, below := strings.CutPrefix(target.Real, strings.TrimSuffix(d.AutomountRoot, "/")+"/"); below && d.AutomountRoot != "" {
		if drive := driveMount.FindStringSubmatch(rest); drive != nil {
			name = strings.ToUpper(drive[1]) + ":" + path.Join("/", drive[2])
		}
	}
	return strings.ReplaceAll(name, "/", `\`), nil
}
