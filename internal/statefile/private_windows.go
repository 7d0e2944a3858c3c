package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// makePrivateFolder is os.MkdirAll for this account and the system alone. Windows
// ignores modes, and a folder outside the profile would inherit access for every user.
func makePrivateFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return err
	}
	if err := makePrivateFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	account, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// Nothing is inherited (P), and files and folders inside inherit these (OI, CI).
	access, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + account.User.Sid.String() + ")(A;OICI;FA;;;SY)")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(unlimited(dir))
	if err == nil {
		attributes := windows.SecurityAttributes{SecurityDescriptor: access}
		attributes.Length = uint32(unsafe.Sizeof(attributes))
		err = windows.CreateDirectory(name, &attributes)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "mkdir", Path: dir, Err: err}
	}
	return nil
}

// unlimited lifts the limit of 248 characters from a path on a drive, as package os does for itself.
func unlimited(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil && len(filepath.VolumeName(absolute)) == len("C:") {
		return `\\?\` + absolute
	}
	return dir
}
