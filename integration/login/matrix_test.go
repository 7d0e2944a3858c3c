//go:build linux

package login

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/dshremote/dshremote/integration/testhost"
)

// row is a set-up in which `ssh box` and `dshremote exec box:` must fare alike.
type row struct {
	name    string
	config  string // Put at the head of ssh_config, unless arrange writes its own.
	arrange func(*world)
	answers []string // Each must be asked for, by both clients, and nothing else.
	refused bool
	says    []string // What our output must hold.
	// onlyWe marks where we get in and ssh does not, and onlySSH the reverse.
	onlyWe, onlySSH bool
}

const (
	withKey = "IdentityFile $KEY\n"
	strict  = withKey + "StrictHostKeyChecking yes\n"
)

func runMatrix(t *testing.T, rows []row) {
	t.Parallel()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.config(row.config)
			if row.arrange != nil {
				row.arrange(w)
			}
			w.add("box", "box")

			// We go first, or ssh would record the host key for us.
			w.answer(row.answers...)
			ours, weGotIn := w.try(binary, "exec", "box:/", "--", "hostname")
			weAsked := w.asked()
			w.answer(row.answers...)
			theirs, sshGotIn := w.try("ssh", "-F", "config", "box", "hostname")

			if weGotIn != (!row.refused && !row.onlySSH) || sshGotIn != (!row.refused && !row.onlyWe) {
				t.Fatalf("we got in: %v\n%s\nssh got in: %v\n%s", weGotIn, ours, sshGotIn, theirs)
			}
			if len(weAsked) != len(row.answers) || weGotIn == sshGotIn && len(w.asked()) != len(weAsked) {
				t.Errorf("we asked %q, ssh asked %q, want %d questions", weAsked, w.asked(), len(row.answers))
			}
			if weGotIn {
				w.expect(ours, "far\n")
			}
			w.expect(ours, row.says...)
		})
	}
}

func TestConfig(t *testing.T) {
	const proxy = "ProxyCommand busybox nc 127.0.0.1 $PORT\n"
	runMatrix(t, []row{
		{name: "Include with a glob, and Match", config: "Include $DIR/conf.d/*\n", arrange: func(w *world) {
			w.write("conf.d/a", w.expand("Match final all\n ConnectTimeout 20\nMatch originalhost a,box exec true\n"+withKey))
		}},
		{name: "tokens in IdentityFile", config: "IdentityFile $DIR/%r@%h-%p-%n\n", arrange: func(w *world) {
			w.sh("cp $KEY dev@127.0.0.1-$PORT-box")
		}},
		{name: "CRLF in ssh_config", arrange: func(w *world) {
			w.config(withKey)
			w.write("config", strings.ReplaceAll(w.read("config"), "\n", "\r\n"))
		}},
		{name: "an unknown option", config: "Frobnicate yes\n", refused: true, says: []string{"config stage", "frobnicate"}},
		{name: "ControlMaster", config: withKey + "ControlMaster auto\nControlPath $DIR/master\n"},
		{name: "RequestTTY", config: withKey + "RequestTTY force\n"},
		{name: "RemoteCommand", config: withKey + "RemoteCommand bash -l\n", onlyWe: true, says: []string{"RemoteCommand in ssh_config is ignored"}},
		{name: "a closed port", config: withKey + "Port 1\n", refused: true, says: []string{"tcp stage", "check the port"}},
		{name: "no common cipher", config: withKey + "Ciphers aes128-ctr\n", refused: true, says: []string{"handshake stage", "Ciphers"},
			arrange: func(w *world) { w.sshd("Ciphers aes256-ctr") }},
		{name: "an old algorithm turned on", config: withKey + "KexAlgorithms +diffie-hellman-group14-sha1\n",
			arrange: func(w *world) { w.sshd("KexAlgorithms diffie-hellman-group14-sha1") }},
		{name: "ProxyCommand with tokens", config: withKey + "Port 1\nProxyCommand sh -c 'test %h:%p:%r = 127.0.0.1:1:dev && exec busybox nc %h $PORT' # 100%%\n"},
		{name: "a failing ProxyCommand", config: withKey + "ProxyCommand sh -c 'echo no tunnel >&2; exit 3'\n", refused: true, says: []string{"no tunnel", "exit status 3"}},
		{name: "nested ProxyJump, each hop with its own key", arrange: func(w *world) {
			_, outer := w.bastion("outer")
			_, inner := w.bastion("inner")
			w.config(outer + inner + " ProxyJump outer\nHost box\n ProxyJump inner\n" + withKey)
		}},
		{name: "a list of hops behind a ProxyCommand", arrange: func(w *world) {
			_, second := w.bastion("second")
			w.config("Host first\n HostName nowhere.invalid\n" + withKey + proxy + second + "Host box\n ProxyJump first,second\n" + withKey)
		}},
		{name: "a hop that forbids forwarding", refused: true, says: []string{"tcp stage", "AllowTcpForwarding"}, arrange: func(w *world) {
			_, gate := w.bastion("gate", "AllowTcpForwarding no")
			w.config(gate + "Host box\n ProxyJump gate\n" + withKey)
		}},
		{name: "a hop that refuses us", refused: true, says: []string{"login stage of jump host other@gate", "permission denied"}, arrange: func(w *world) {
			_, gate := w.bastion("gate")
			w.config(gate + "Host box\n ProxyJump other@gate\n" + withKey)
		}},
	})
}

func TestLogins(t *testing.T) {
	allowPassword := func(w *world) { w.sshd("PasswordAuthentication yes") }
	authorized := func(options ...string) func(*world) {
		return func(w *world) { w.authorize(w.key("id", options...)) }
	}
	certified := func(w *world, validity string, options ...string) {
		w.key("ca")
		w.run("ssh-keygen", "-q", "-s", "ca", "-I", "test", "-n", "dev", "-V", validity, w.key("id", options...)+".pub")
		w.sshd("TrustedUserCAKeys " + w.upload("ca.pub"))
	}
	wrongKeys := func(w *world) (names []string) {
		for i := range 7 {
			names = append(names, w.key(fmt.Sprint("wrong", i)))
		}
		return names
	}
	const id = "IdentityFile $DIR/id\n"
	runMatrix(t, []row{
		{name: "an ed25519 key", config: withKey},
		{name: "an RSA key in PEM", config: id, arrange: authorized("-t", "rsa", "-b", "2048", "-m", "PEM")},
		{name: "a key with CRLF", config: id, onlyWe: true, arrange: func(w *world) { w.sh(`sed 's/$/\r/' $KEY >id; chmod 600 id`) }},
		{name: "a key that is not authorised", config: id, arrange: func(w *world) { w.key("id") }, refused: true,
			says: []string{"login stage", "refused key $DIR/id", "authorized_keys"}},
		{name: "a missing key file", config: id, refused: true, says: []string{"cannot use key $DIR/id", "no such file"}},
		{name: "a device in place of a key", config: "IdentityFile /dev/null", refused: true, says: []string{"not a key file"}},
		{name: "a PuTTY key", config: id, refused: true, says: []string{"PuTTY", "puttygen"},
			arrange: func(w *world) { w.write("id", "PuTTY-User-Key-File-3: ssh-ed25519\r\nEncryption: none\r\n") }},
		{name: "only the encrypted key that would be taken is asked about", config: "IdentityFile $DIR/unwanted\n" + id, answers: []string{"typo", "open sesame"},
			arrange: func(w *world) { w.key("unwanted", "-N", "other phrase"); authorized("-N", "open sesame")(w) }},
		{name: "an encrypted PEM key with no .pub", config: id, answers: []string{"open sesame"},
			arrange: func(w *world) { authorized("-t", "ecdsa", "-m", "PEM", "-N", "open sesame")(w); w.sh("rm id.pub") }},
		{name: "a key encrypted with GCM", config: id, onlySSH: true, says: []string{"aes256-gcm", "ssh-add"}, arrange: func(w *world) {
			authorized("-N", "open sesame", "-Z", "aes256-gcm@openssh.com")(w)
			w.write("askpass", "#!/bin/sh\necho open sesame\n")
		}},
		{name: "an encrypted key that the agent holds", config: id + "IdentitiesOnly yes\n", arrange: func(w *world) {
			authorized("-N", "open sesame")(w)
			w.answer("open sesame")
			w.agent("id")
		}},
		{name: "an RSA key in the agent", arrange: func(w *world) { authorized("-t", "rsa", "-b", "2048")(w); w.agent("id") }},
		{name: "IdentityAgent and a public IdentityFile", config: "IdentityAgent $DIR/agent\nIdentitiesOnly yes\nIdentityFile $DIR/id.pub\n", arrange: func(w *world) {
			authorized()(w)
			w.agent(append(wrongKeys(w), "id")...)
			w.env = append(w.env, "SSH_AUTH_SOCK=")
		}},
		{name: "IdentityAgent none", config: "IdentityAgent none\n", refused: true, arrange: func(w *world) { w.agent(w.host.IdentityFile) }},
		{name: "IdentitiesOnly hides the agent", config: "IdentitiesOnly yes\n", refused: true, arrange: func(w *world) { w.agent(w.host.IdentityFile) }},
		{name: "a named key goes before a crowded agent", config: withKey, onlyWe: true, arrange: func(w *world) { w.agent(wrongKeys(w)...) }},
		{name: "too many keys", refused: true, says: []string{"Too many authentication failures", "--identity"},
			arrange: func(w *world) { w.agent(append(wrongKeys(w), w.host.IdentityFile)...) }},
		{name: "a certificate beside its RSA key", config: id, arrange: func(w *world) { certified(w, "+1h", "-t", "rsa", "-b", "2048") }},
		{name: "CertificateFile", config: id + "CertificateFile $DIR/moved\n", arrange: func(w *world) { certified(w, "+1h"); w.sh("mv id-cert.pub moved") }},
		{name: "a certificate in the agent", arrange: func(w *world) { certified(w, "+1h"); w.agent("id") }},
		{name: "an expired certificate", config: id, refused: true, says: []string{"expired", "renew"}, arrange: func(w *world) { certified(w, "-2h:-1h") }},
		{name: "a password, mistyped once", arrange: allowPassword, answers: []string{"typo", password}},
		{name: "a wrong password", arrange: allowPassword, answers: []string{"a", "b", "c"}, refused: true, says: []string{"refused password"}},
		{name: "Kerberos alone", config: withKey, refused: true, says: []string{"takes gssapi", "which is not supported"},
			arrange: func(w *world) { w.sshd("GSSAPIAuthentication yes", "PubkeyAuthentication no") }},
		{name: "a key, beside Kerberos", config: withKey + "GSSAPIAuthentication yes\nPreferredAuthentications gssapi-with-mic,publickey\n",
			arrange: func(w *world) { w.sshd("GSSAPIAuthentication yes") }},
		{name: "BatchMode", config: "BatchMode yes\n", arrange: allowPassword, refused: true, says: []string{"BatchMode"}},
		{name: "PubkeyAuthentication no", config: withKey + "PubkeyAuthentication no\n", arrange: allowPassword, answers: []string{password}},
		{name: "keyboard-interactive", arrange: func(w *world) { w.pam() }, answers: []string{"typo", password}},
		{name: "a key, then keyboard-interactive", config: withKey, answers: []string{password},
			arrange: func(w *world) { w.pam("AuthenticationMethods publickey,keyboard-interactive") }},
		{name: "two keys", config: withKey + id, arrange: func(w *world) { authorized()(w); w.sshd("AuthenticationMethods publickey,publickey") }},
		{name: "a person slower than ConnectTimeout", config: "ConnectTimeout 3\n", answers: []string{password},
			arrange: func(w *world) { allowPassword(w); w.write("askpass", askpass+"sleep 3.5\n") }},
		{name: "a banner explains a refusal", refused: true, says: []string{"VPN only", "!\x1b"},
			arrange: func(w *world) { w.write("banner", "\x1b[2JVPN only\n"); w.sshd("Banner " + w.upload("banner")) }},
	})
}

func TestHostKeys(t *testing.T) {
	// In known_hosts, $HOST is the machine's name, $RIGHT its key and $WRONG another.
	knownHosts := func(text string) func(*world) {
		return func(w *world) {
			name := knownhosts.Normalize(w.host.Addr)
			w.write("known_hosts", strings.NewReplacer(
				"$HOST", name, "$HASHED", knownhosts.HashHostname(name),
				"$RIGHT", strings.TrimSpace(string(ssh.MarshalAuthorizedKey(w.hostKey()))),
				"$WRONG", strings.TrimSpace(w.read(w.key("wrong")+".pub")),
			).Replace(text))
		}
	}
	onlyKnown := func(options ...string) func(*world) {
		return func(w *world) {
			w.sshd("HostKey " + w.upload(w.key("second", options...)))
			knownHosts("$HOST " + w.read("second.pub"))(w)
		}
	}
	certified := func(principal, validity, text string) func(*world) {
		return func(w *world) {
			w.write("host.pub", string(ssh.MarshalAuthorizedKey(w.hostKey())))
			w.run("ssh-keygen", "-q", "-s", w.key("ca"), "-h", "-I", "test", "-n", principal, "-V", validity, "host.pub")
			w.sshd("HostCertificate " + w.upload("host-cert.pub"))
			knownHosts(strings.ReplaceAll(text, "$CA", w.read("ca.pub")))(w)
		}
	}
	changed := []string{"host key stage", "has changed", "known_hosts:1", "dshremote machine trust box"}
	runMatrix(t, []row{
		{name: "unknown in strict mode", config: strict, refused: true, says: []string{"is not known", "machine trust box"}},
		{name: "hashed", config: strict, arrange: knownHosts("$HASHED $RIGHT\n")},
		{name: "comments, rubbish and CRLF", config: strict, arrange: knownHosts("# hi\r\nnot a line\r\n\r\nx,$HOST $RIGHT my old box\r\n")},
		{name: "several keys of one type", config: strict, arrange: knownHosts("$HOST $WRONG\n$HOST $RIGHT\n")},
		{name: "a wildcard covers every port", config: strict, arrange: knownHosts("*127.0.0.?* $RIGHT\n")},
		{name: "a negated pattern", config: strict, refused: true, arrange: knownHosts("*,!$HOST,!127.0.0.1 $RIGHT\n")},
		{name: "listed without the port", config: strict, arrange: knownHosts("127.0.0.1 $RIGHT\n")},
		{name: "another key on port 22", config: withKey, arrange: knownHosts("127.0.0.1 $WRONG\n")},
		{name: "HostKeyAlias in upper case", config: strict + "HostKeyAlias Pet\n", arrange: knownHosts("$HOST $WRONG\nPET $RIGHT\n")},
		{name: "a path with a space", config: strict + "UserKnownHostsFile $DIR/absent \"$DIR/my hosts\"\n",
			arrange: func(w *world) { knownHosts("$HOST $RIGHT\n")(w); w.sh("mv known_hosts 'my hosts'") }},
		{name: "an unreadable file", config: strict + "GlobalKnownHostsFile $DIR\n", says: []string{"passed over"}, arrange: knownHosts("$HOST $RIGHT\n")},
		{name: "no checks at all", config: withKey + "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n", says: []string{"!recorded"}},
		{name: "only its RSA key is known", config: strict, arrange: onlyKnown("-t", "rsa", "-b", "2048")},
		{name: "only its ECDSA key is known", config: strict, arrange: onlyKnown("-t", "ecdsa")},
		{name: "changed", config: withKey, refused: true, says: changed, arrange: knownHosts("$HOST $WRONG\n")},
		{name: "changed to another type", config: withKey, refused: true, says: changed,
			arrange: func(w *world) { knownHosts("$HOST " + w.read(w.key("old", "-t", "ecdsa")+".pub"))(w) }},
		{name: "changed, with StrictHostKeyChecking no", config: withKey + "StrictHostKeyChecking no\n", onlySSH: true, says: changed, arrange: knownHosts("$HOST $WRONG\n")},
		{name: "revoked", config: withKey, refused: true, says: []string{"revoked at $DIR/known_hosts:2"}, arrange: knownHosts("$HOST $RIGHT\n@revoked * $RIGHT\n")},
		{name: "revoked by a KRL", config: withKey + "RevokedHostKeys $DIR/krl\n", refused: true, says: []string{"is revoked by"}, arrange: func(w *world) {
			w.run("ssh-keygen", "-k", "-f", "krl", w.write("host.pub", string(ssh.MarshalAuthorizedKey(w.hostKey()))))
		}},
		{name: "not in a KRL", config: withKey + "RevokedHostKeys $DIR/krl\n", arrange: func(w *world) { w.run("ssh-keygen", "-k", "-f", "krl", w.key("other")+".pub") }},
		{name: "KnownHostsCommand, with its tokens", says: []string{"!recorded"},
			config: strict + `KnownHostsCommand /bin/sh -c 'test "$0" != "HOSTNAME dev 1%%H" || echo "$@"' "%I %r 1%%H" %H %t %K` + "\n"},
		{name: "KnownHostsCommand knows only the ECDSA key", config: strict + "KnownHostsCommand /bin/cat $DIR/directory\n",
			arrange: func(w *world) {
				onlyKnown("-t", "ecdsa")(w)
				w.sh("sed 's/^/127.0.0.1,/' known_hosts >directory; rm known_hosts")
			}},
		{name: "KnownHostsCommand knows another key", config: withKey + "KnownHostsCommand /bin/cat $DIR/directory\n",
			refused: true, says: []string{"has changed", "KnownHostsCommand:1"},
			arrange: func(w *world) { knownHosts("$HOST $WRONG\n")(w); w.sh("mv known_hosts directory") }},
		{name: "KnownHostsCommand fails", config: withKey + "KnownHostsCommand /bin/cat $DIR/absent\n", refused: true, says: []string{"KnownHostsCommand", "No such file"}},
		{name: "certified", config: strict, arrange: certified("127.0.0.1", "+1h", "@cert-authority * $CA")},
		{name: "only a certificate, behind a ProxyCommand", config: strict + "ProxyCommand busybox nc %h %p\n", arrange: func(w *world) {
			certified("127.0.0.1", "+1h", "@cert-authority * $CA")(w)
			w.sshd("HostCertificate /etc/ssh/host-cert.pub", "HostKeyAlgorithms "+ssh.CertAlgoED25519v01)
		}},
		{name: "certified for another name", config: strict, refused: true, arrange: certified("elsewhere", "+1h", "@cert-authority * $CA")},
		{name: "an expired certificate", config: strict, refused: true, says: []string{"expired"}, arrange: certified("127.0.0.1", "-2h:-1h", "@cert-authority * $CA")},
		{name: "a revoked authority", config: strict, refused: true, says: []string{"revoked"}, arrange: certified("127.0.0.1", "+1h", "@cert-authority * $CA@revoked * $CA")},
		{name: "certified by an unknown authority", config: withKey, arrange: certified("127.0.0.1", "+1h", "")},
		{name: "no certificate, beside an authority", config: withKey, arrange: knownHosts("@cert-authority * $WRONG\n")},
	})
}

func TestAgentIsForwardedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.agent(w.host.IdentityFile)
	w.add("box", "box")
	w.fail(binary, "exec", "box:/", "--", "ssh-add", "-l")
	w.config("ForwardAgent yes\n")
	w.expect(w.run(binary, "exec", "box:/", "--", "ssh-add", "-l"), ssh.FingerprintSHA256(w.host.Identity.PublicKey()))
}

func TestPlainDestinationNeedsNoSSH(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "PATH="+os.DevNull)
	w.sh("/bin/mkdir .ssh; /bin/cp $KEY .ssh/id_ed25519; echo 'Host alias' >.ssh/config")
	w.run(binary, "machine", "add", "box", w.host.Dest())
	w.expect(w.run(binary, "exec", "box:/", "--", "id", "-un"), testhost.User+"\n")
	w.expect(w.fail(binary, "machine", "test", "other", "alias"), "install the OpenSSH client")
}

// ssh itself ignores HOME, and would look in the account's home.
func TestSSHFolderIsFoundThroughHOME(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The alias is an address, so that a miss asks no name server.
	w.write(".ssh/config", "Include conf.d/*\n")
	w.write(".ssh/conf.d/a", w.expand("Host 127.0.0.9\n HostName 127.0.0.1\n Port $PORT\n User dev\n IdentityFile ~/.ssh/work\n"))
	w.sh("cp $KEY .ssh/work")
	w.write(".ssh/known_hosts", knownhosts.Line([]string{w.host.Addr}, w.hostKey()))
	w.expect(w.run(binary, "machine", "aliases"), "127.0.0.9")
	w.expect(w.run(binary, "machine", "test", "box", "127.0.0.9"), "known from $DIR/.ssh/known_hosts:1", "with key $DIR/.ssh/work")

	w.check(w.host.ReplaceHostKey())
	w.expect(w.fail(binary, "machine", "test", "box", w.host.Dest()), "has changed", "$DIR/.ssh/known_hosts:1")
}
