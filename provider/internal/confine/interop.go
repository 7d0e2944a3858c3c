package confine

// interopSockets is where WSL listens for requests to start a Windows program.
// Such a program would run outside any sandbox of ours, with all the user's rights.
const interopSockets = "/run/WSL"

// interopProbe asks the machine and not the transport, since SSH can lead into WSL too.
const interopProbe = "section interop; [ ! -d " + interopSockets + " ] || echo yes\n"

// withoutInterop hides those sockets. Only bubblewrap can: Landlock does not
// govern connecting to one, and so is partial there.
func withoutInterop(sandbox *Sandbox) *Sandbox {
	if sandbox.Name != "bubblewrap" {
		sandbox.Enforcement, sandbox.OpenToWindows = "partial", true
		return sandbox
	}
	wrap := sandbox.Wrap
	sandbox.Wrap = func(profile Profile, argv []string) ([]string, error) {
		profile.hidden = interopSockets
		return wrap(profile, argv)
	}
	return sandbox
}
