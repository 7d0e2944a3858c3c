package transfer

import (
	"iter"
	"path"
	"strconv"
)

const (
	// block is dd's block, and the most that one errand sends through the resident shell.
	block = 256 << 10

	// A channel takes two round trips and a login shell to open, so it should carry at least this.
	leastForChannel = 4 << 20
	largestInBatch  = 16 << 20
	largestBatch    = 64 << 20

	// maxArguments stays well below every system's limit for a program's arguments.
	maxArguments = 64 << 10
	// perArgument covers a pointer, and a stage's name.
	perArgument = 40
)

// weight is about what an entry takes in an archive.
func (e entry) weight() int64 { return e.size + 1024 }

// plan shares the small files out evenly. A lone file counts as large, so that it needs no tar.
func plan(entries []entry, narrow bool) (batches [][]entry, large []entry) {
	var limit, total int64 = largestInBatch, 0
	if narrow {
		limit = block
	}
	var small []entry
	for _, e := range entries {
		if e.name == "." || e.size > limit {
			large = append(large, e)
		} else {
			small, total = append(small, e), total+e.weight()
		}
	}
	if !narrow {
		limit = min(max(total/lanes, leastForChannel), largestBatch)
	}
	return split(small, limit), large
}

// split cuts entries into runs that just reach a weight, and whose names fit one command.
func split(entries []entry, limit int64) (runs [][]entry) {
	start, names, weight := 0, 0, int64(0)
	for at, e := range entries {
		names, weight = names+len(e.name)+perArgument, weight+e.weight()
		if weight >= limit || names >= maxArguments || at == len(entries)-1 {
			runs = append(runs, entries[start:at+1])
			start, names, weight = at+1, 0, 0
		}
	}
	return runs
}

// stripe is a part of a file that starts at a whole block.
type stripe struct {
	offset, length int64
	last           bool
}

// stripes gives at least one, also for an empty file.
func stripes(size int64, narrow bool) iter.Seq[stripe] {
	length := int64(block)
	if !narrow {
		length = max((size/lanes/block+1)*block, leastForChannel)
	}
	return func(yield func(stripe) bool) {
		for offset := int64(0); ; offset += length {
			last := size-offset <= length
			if !yield(stripe{offset, min(length, size-offset), last}) || last {
				return
			}
		}
	}
}

func blocks(operand string, bytes int64) string {
	return operand + "=" + strconv.FormatInt(bytes/block, 10)
}

var blockSize = "bs=" + strconv.Itoa(block)

type tree struct {
	folders []entry
	files   []entry // and symlinks
}

// sortOut takes a listing in which each folder comes before what it holds. It keeps
// only what lies in an admitted folder.
func (c *copying) sortOut(listing []entry, admit func(entry) error) (t tree, err error) {
	admitted := map[string]bool{}
	for _, e := range listing {
		if e.name != "." && !admitted[path.Dir(e.name)] {
			continue
		}
		err := errSpecial
		if e.mode.IsDir() || e.mode.IsRegular() || e.isLink() {
			err = admit(e)
		}
		switch {
		case err != nil && e.name == ".":
			return t, err
		case err != nil:
			c.skip(e.name, err)
		case e.mode.IsDir():
			admitted[e.name], e.size = true, 0
			t.folders = append(t.folders, e)
		case e.isLink():
			e.size = 0
			fallthrough
		default:
			t.files = append(t.files, e)
		}
	}
	return t, nil
}
