package machines

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// defaultIdentities are the key files that every OpenSSH since 6.8 lists when
// ssh_config names none. Some versions list more.
var defaultIdentities = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"}

// methodSwitches are the keywords that turn login methods off.
var methodSwitches = map[string]string{
	"publickey":            "pubkeyauthentication",
	"keyboard-interactive": "kbdinteractiveauthentication",
	"password":             "passwordauthentication",
}

// resolve gives the endpoint of m itself, and the ProxyJump of its ssh_config.
func resolve(ctx context.Context, m Machine) (e Endpoint, proxyJump []string, err error) {
	destination, err := ParseDestination(m.Destination)
	if err != nil {
		return e, nil, err
	}
	config, err := querySSH(ctx, m, destination)
	if err != nil {
		return e, nil, err
	}
	e = Endpoint{
		Label:    cmp.Or(m.Name, m.Destination),
		Notes:    unhonoured(config),
		Owner:    m.ID,
		Remember: m.Remember,

		User: config.text("user"),
		Host: config.text("hostname"),
		Port: config.number("port", defaultPort),

		Network:     "tcp" + map[string]string{"inet": "4", "inet6": "6"}[config.text("addressfamily")],
		BindAddress: config.text("bindaddress"),
		Attempts:    config.number("connectionattempts", 1),
		Timeout:     time.Duration(config.number("connecttimeout", 0)) * time.Second,
		Silence:     time.Duration(config.number("serveraliveinterval", 0)*config.number("serveralivecountmax", 0)) * time.Second,

		Ciphers:           config.list("ciphers"),
		KeyExchanges:      config.list("kexalgorithms"),
		MACs:              config.list("macs"),
		HostKeyAlgorithms: config.list("hostkeyalgorithms"),
		HostKeyAlias:      config.text("hostkeyalias"),
	}
	tokens := newTokens(e, destination.Host, config.text("proxyjump"))
	e.ProxyCommand = tokens.expand(config.text("proxycommand"))
	if e.ProxyCommand != "" && config.on("proxyusefdpass") && len(m.Jump) == 0 {
		return e, nil, fmt.Errorf("%s sets ProxyUseFdpass, which is not supported: use a ProxyCommand that relays on stdin and stdout", e.Label)
	}
	words, err := splitWords(config.text("knownhostscommand"))
	if err != nil {
		return e, nil, fmt.Errorf("cannot read the KnownHostsCommand of %s (%w): correct it in ssh_config", e.Label, err)
	}
	for _, word := range words {
		e.KnownHostsCommand = append(e.KnownHostsCommand, tokens.path(strings.ReplaceAll(word, "%%", "%%%%")))
	}
	e.setHostKeys(m, config, tokens)
	e.setLogin(m, config, tokens)
	for _, hop := range config.list("proxyjump") {
		proxyJump = append(proxyJump, tokens.expand(hop))
	}
	return e, proxyJump, nil
}

func (e *Endpoint) setHostKeys(m Machine, config sshConfig, tokens tokens) {
	userFiles := slices.DeleteFunc(splitPaths(config.text("userknownhostsfile")), func(path string) bool {
		return path == "/dev/null" || strings.EqualFold(path, "NUL")
	})
	for _, path := range append(userFiles, splitPaths(config.text("globalknownhostsfile"))...) {
		e.KnownHostsFiles = append(e.KnownHostsFiles, tokens.path(path))
	}
	e.RevokedHostKeys = tokens.path(config.text("revokedhostkeys"))
	e.Strict = m.Strict || config.on("stricthostkeychecking")

	address, _ := netip.ParseAddr(e.Host)
	local := e.Host == "localhost" || address.IsLoopback()
	e.Unchecked = !m.Strict && (config.off("stricthostkeychecking") && len(userFiles) == 0 ||
		local && e.HostKeyAlias == "" && config.on("nohostauthenticationforlocalhost"))
}

func (e *Endpoint) setLogin(m Machine, config sshConfig, tokens tokens) {
	e.Methods = config.list("preferredauthentications")
	if e.Methods == nil {
		e.Methods = []string{"publickey", "keyboard-interactive", "password"}
	}
	e.Methods = slices.DeleteFunc(e.Methods, func(method string) bool { return config.off(methodSwitches[method]) })
	if m.Password {
		e.Methods = append([]string{"password", "keyboard-interactive"}, e.Methods...)
	}
	e.Prompts = config.number("numberofpasswordprompts", 3)
	e.Batch = config.on("batchmode")

	var configured []string
	for _, path := range config["identityfile"] {
		if path != "none" {
			configured = append(configured, tokens.path(path))
		}
	}
	switch {
	case !areDefaultIdentities(config["identityfile"]):
		e.Identities = slices.Concat(m.Identities, configured)
	case len(m.Identities) > 0: // As with ssh -i, naming a key turns the default ones off.
		e.Identities = m.Identities
	default:
		e.DefaultIdentities = configured
	}
	for _, path := range config["certificatefile"] {
		e.Certificates = append(e.Certificates, tokens.path(path))
	}
	e.IdentitiesOnly = config.on("identitiesonly") && !m.Agent

	if !slices.Equal(config["identityagent"], []string{"none"}) {
		e.Agent = agentAddress(config.text("identityagent"), tokens)
	}
	switch forward := config.text("forwardagent"); {
	case config.on("forwardagent"):
		e.ForwardAgent = e.Agent
	case forward != "" && !config.off("forwardagent"):
		e.ForwardAgent = agentAddress(forward, tokens)
	}
}

func areDefaultIdentities(paths []string) bool {
	for _, path := range defaultIdentities {
		if !slices.Contains(paths, path) {
			return false
		}
	}
	return !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "~/.ssh/id_") })
}

func agentAddress(setting string, tokens tokens) string {
	switch {
	case setting == "" || setting == "SSH_AUTH_SOCK":
		if runtime.GOOS == "windows" {
			return cmp.Or(os.Getenv("SSH_AUTH_SOCK"), `\\.\pipe\openssh-ssh-agent`)
		}
		return os.Getenv("SSH_AUTH_SOCK")
	case strings.HasPrefix(setting, "$") && !strings.HasPrefix(setting, "${"):
		return os.Getenv(setting[1:])
	}
	return tokens.path(setting)
}

// splitPaths undoes how ssh -G joins paths with spaces and no quotes. A word
// continues the absolute path before it unless it starts a path itself.
func splitPaths(joined string) []string {
	rooted := func(path string) bool {
		return filepath.IsAbs(path) || strings.IndexAny(path, "/~%$") == 0 || strings.HasPrefix(path, "__PROGRAMDATA__")
	}
	var paths []string
	for word := range strings.SplitSeq(joined, " ") {
		if last := len(paths) - 1; last >= 0 && rooted(paths[last]) && !rooted(word) {
			paths[last] += " " + word
		} else if word != "" {
			paths = append(paths, word)
		}
	}
	return paths
}

// unhonoured names the settings under which ssh would act otherwise than we do.
func unhonoured(config sshConfig) (notes []string) {
	for _, setting := range []struct{ keyword, effect string }{
		{"RemoteCommand", "work is done in the account that logs in, not where that command leads"},
		{"ControlPath", "a running ControlMaster is not shared, so a login may ask again"},
		{"PKCS11Provider", "load the token into the agent with ssh-add -s"},
		{"BindInterface", "use BindAddress"},
		{"SetEnv", "commands get the account's login environment"},
		{"LocalForward", "no port is forwarded"},
		{"RemoteForward", "no port is forwarded"},
		{"DynamicForward", "no port is forwarded"},
	} {
		if config.text(strings.ToLower(setting.keyword)) != "" {
			notes = append(notes, setting.keyword+" in ssh_config is ignored: "+setting.effect)
		}
	}
	return notes
}
