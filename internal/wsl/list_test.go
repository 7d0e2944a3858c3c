//go:build unix

package wsl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedListingIsReportedUnlessThereIsNothingToList(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "wsl.exe"), []byte("#!/bin/sh\nprintf \"$SAID\"; exit 255\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)

	for said, reported := range map[string]string{
		`没有已安装的分发版。\r\n`: "",
		`No distributions.\r\nhttps://aka.ms/wslstore\r\nError code: Wsl/WSL_E_DEFAULT_DISTRO_NOT_FOUND\r\n`: "",
		`Not enabled.\r\nError code: Wsl/WSL_E_WSL_OPTIONAL_COMPONENT_REQUIRED\r\n`:                          "",
		`拒绝访问。\r\n错误代码: Wsl/EnumerateDistros/Service/E_ACCESSDENIED\r\n`:                                     `"拒绝访问。 错误代码: Wsl/EnumerateDistros/Service/E_ACCESSDENIED"`,
		`Error: 0x80070422\r\n`: `"Error: 0x80070422"`,
		`W\000s\000l\000/\000E\000_\000F\000A\000I\000L\000\r\000\n\000`: `"Wsl/E_FAIL"`,
	} {
		t.Setenv("SAID", said)
		installed, err := List(t.Context())
		if len(installed) > 0 || (err != nil) != (reported != "") || err != nil && !strings.Contains(err.Error(), reported) {
			t.Errorf("when wsl.exe says %s, the listing is %v, %v", said, installed, err)
		}
	}
}
