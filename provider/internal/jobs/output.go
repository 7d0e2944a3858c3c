package jobs

import (
	"io"
	"strconv"
	"sync/atomic"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

// acknowledgeEvery must stay well below supervisor.sh's spool_bytes.
const acknowledgeEvery = 2 << 20

// output passes one stream on and counts it. One goroutine writes at a time.
type output struct {
	job  *Job
	name string
	sink io.Writer

	offset       atomic.Int64
	progress     chan struct{}
	acknowledged int64
	failure      error
}

func newOutput(job *Job, name string, sink io.Writer) *output {
	return &output{job: job, name: name, sink: sink, progress: make(chan struct{}, 1)}
}

func (o *output) Write(data []byte) (int, error) {
	if o.sink != nil && o.failure == nil && len(data) > 0 {
		if _, o.failure = o.sink.Write(data); o.failure != nil {
			o.job.Stop()
		}
	}
	offset := o.offset.Add(int64(len(data)))
	if offset-o.acknowledged >= acknowledgeEvery {
		o.acknowledged = offset
		script := shell.Command("acknowledge", o.job.dir, o.name, strconv.FormatInt(offset, 10))
		go func() { _, _ = o.job.insist(o.job.running, o.job.machine.Await, script) }()
	}
	select {
	case o.progress <- struct{}{}:
	default:
	}
	return len(data), nil
}

// await returns when size bytes have passed, or else when the stream has ended.
// The end alone would not do: a daemon from an rc file may hold the stream open.
func (o *output) await(size int64, ended <-chan struct{}) {
	for size < 0 || o.offset.Load() < size {
		select {
		case <-o.progress:
		case <-ended:
			return
		}
	}
}
