//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dshremote/dshremote/integration/browser"
	"github.com/dshremote/dshremote/integration/timing"
)

// page is Chromium, in which page.mjs does and times one thing at a time.
type page struct {
	orders chan []string
	times  chan string

	ended chan struct{}
	err   error // set once ended is closed
}

func openPage(url, home string) *page {
	p := &page{orders: make(chan []string), times: make(chan string), ended: make(chan struct{})}
	story := browser.Story{Script: "integration/guibench/page.mjs", Home: home, Log: os.Stderr, Do: func(verb string, args []string) (any, error) {
		switch verb {
		case "start":
			return url, nil
		case "nextOrder":
			return <-p.orders, nil
		case "took":
			p.times <- args[0]
			return nil, nil
		}
		return nil, fmt.Errorf("the script cannot ask for %q", verb)
	}}
	go func() {
		defer close(p.ended)
		p.err = story.Tell(context.Background(), ".tools")
	}()
	return p
}

// work names one of the script's works, and its arguments.
func (p *page) work(order ...string) timing.Work {
	return func() (time.Duration, error) {
		for orders := p.orders; ; {
			select {
			case orders <- order:
				orders = nil
			case took := <-p.times:
				return time.ParseDuration(took)
			case <-p.ended:
				return 0, fmt.Errorf("the page's script has ended: %w", p.err)
			}
		}
	}
}

func (p *page) close() {
	close(p.orders)
	<-p.ended
}
