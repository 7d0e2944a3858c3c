package machines

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseReadsWhatPeopleType(t *testing.T) {
	for text, want := range map[string]Machine{
		" me @ Host.Example : 022\r\n":      {Destination: "me@Host.Example:22"},
		"\u00a0\u200bbox":                   {Destination: "box"},
		"ssh":                               {Destination: "ssh"},
		"me@2001:db8::1":                    {Destination: "me@[2001:db8::1]"},
		"[fe80::1%eth0]:2222":               {Destination: "[fe80::1%eth0]:2222"},
		" WSL:Ubuntu-24.04":                 {Destination: "wsl:Ubuntu-24.04"},
		"me@wsl:Ubuntu":                     {Destination: "wsl:me@Ubuntu"},
		"me@wsl:2222":                       {Destination: "me@wsl:2222"},
		"[host]:2222":                       {Destination: "host:2222"},
		"me@root@10.0.0.5@bastion":          {Destination: "me@root@10.0.0.5@bastion"},
		`CORP\me@host`:                      {Destination: `CORP\me@host`},
		"svc$@host":                         {Destination: "svc$@host"},
		"me:asset@gateway":                  {Destination: "me:asset@gateway"},
		"SSH://me%40corp@[::1]:2222/":       {Destination: "me@corp@[::1]:2222"},
		"ssh -p 2222 -i key -J a,b me@host": {Destination: "me@host:2222", Identities: []string{"key"}, Jump: []string{"a", "b"}},
		"$ ssh me@host -tAp2222 -L 80:x:80": {Destination: "me@host:2222", Options: []string{"ForwardAgent=yes"}},
		`ssh.exe -i "C:\My Keys\id" -l me \` + "\n host": {Destination: "me@host", Identities: []string{`C:\My Keys\id`}},
		`ssh -o Port=2 -o 'User me' -o ProxyCommand="nc %h %p" -F my\ config you@host`: {
			Destination: "me@host:2", Options: []string{"ProxyCommand=nc %h %p"}, SSHConfig: "my config",
		},
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "no host",
		"@host":                 "no user",
		"host:99999":            "1 to 65535",
		"me@host:/srv/app":      `port "/srv/app"`,
		"[::1":                  "brackets",
		"-oProxyCommand=x":      "starts with -",
		"me@$(reboot)":          "contains '$'",
		"me$IFS-v@host":         "contains '$'",
		"`id`@host":             "contains '`'",
		"ho\x00st":              `contains '\x00'`,
		"ssh://me:hunter2@host": "no password",
		"wsl:":                  "WSL distribution",
		"wsl:My Ubuntu":         "WSL distribution",
		"wsl:--exec":            "WSL distribution",
		"wsl:-u@Ubuntu":         "user name",
		"wsl:me:hunter2@Ubuntu": "no password",
		"ssh host sudo -i":      `runs the command "sudo"`,
		"ssh -p":                "needs a value",
		"ssh -v":                "no host",
		"ssh -i 'key host":      "not closed",
		"ssh -l 'a;b' host":     "contains ';'",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%q): %v; want %q", text, err, want)
		}
	}
}

func TestAcceptedDestinationsAreStableAndInert(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"me", "host", "@", "@", ":", "22", "[", "]", "::1", "%", "%25", "%3a", "%2f", "%20", " ", "-", ";", "`", "$", `\`, "/", "é", "\n", "ssh://", "ssh ", "-p", "-l", "'",
	})
	rapid.Check(t, func(t *rapid.T) {
		m, err := Parse(strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), ""))
		if err != nil {
			return
		}
		d, err := ParseDestination(m.Destination)
		if err != nil || d.String() != m.Destination {
			t.Fatalf("%q reads back as %q, %v", m.Destination, d, err)
		}
		if strings.ContainsAny(d.User+d.Host, " \n;`'") || d.Host[0] == '-' {
			t.Fatalf("%+v is not safe in a command", d)
		}
	})
}
