package service

import (
	"context"
	"runtime"
)

// Vitals tell a leak from a load.
type Vitals struct {
	Goroutines int    `json:"goroutines"`
	LiveBytes  uint64 `json:"liveBytes"`
}

func vitals(context.Context, *call) (any, error) {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return Vitals{runtime.NumGoroutine(), memory.HeapAlloc}, nil
}
