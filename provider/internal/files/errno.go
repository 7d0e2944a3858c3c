package files

import "strings"

// Errno is a system call's failure on the machine. It goes by name, because the
// numbers differ between systems.
type Errno struct {
	Code string // such as "EACCES"; "EIO" if the complaint is unknown
	Text string // as Node words it
}

func (e *Errno) Error() string { return e.Code + ": " + e.Text }

// The failures that callers tell apart.
var (
	ErrNotExist   = &Errno{"ENOENT", "no such file or directory"}
	ErrNotDir     = &Errno{"ENOTDIR", "not a directory"}
	ErrPermission = &Errno{"EACCES", "permission denied"}

	errLoop     = &Errno{"ELOOP", "too many symbolic links encountered"}
	errLongName = &Errno{"ENAMETOOLONG", "name too long"}
	errQuota    = &Errno{"EDQUOT", "no space left in the disk quota"}
)

// complaints holds the C locale's texts, of glibc and of musl.
var complaints = map[string]*Errno{
	"No such file or directory":         ErrNotExist,
	"Not a directory":                   ErrNotDir,
	"Permission denied":                 ErrPermission,
	"Too many levels of symbolic links": errLoop,
	"Symbolic link loop":                errLoop,
	"File name too long":                errLongName,
	"Filename too long":                 errLongName,
	"Disk quota exceeded":               errQuota,
	"Quota exceeded":                    errQuota,
	"Operation not permitted":           {"EPERM", "operation not permitted"},
	"Read-only file system":             {"EROFS", "read-only file system"},
	"No space left on device":           {"ENOSPC", "no space left on device"},
	"File too large":                    {"EFBIG", "file too large"},
	"File exists":                       {"EEXIST", "file already exists"},
	"Text file busy":                    {"ETXTBSY", "text file is busy"},
	"Invalid argument":                  {"EINVAL", "invalid argument"},
	"Input/output error":                {"EIO", "i/o error"},
}

// ParseErrno reads the first complaint that ends in ": " and one of the system's texts.
func ParseErrno(output string) *Errno {
	output = strings.TrimSpace(output)
	for line := range strings.SplitSeq(output, "\n") {
		text := strings.TrimSpace(line[strings.LastIndex(line, ":")+1:])
		if known, ok := complaints[text]; ok {
			return known
		}
	}
	return &Errno{"EIO", strings.ToValidUTF8(output[:min(len(output), 300)], "?")}
}
