package provider

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dshremote/dshremote/provider/internal/complete"
)

const (
	// A listing is fetched again when it is used at this age, or at thrice the time that it took.
	listingFresh = 2 * time.Second
	// One that nobody has asked for since then is forgotten.
	listingKept = 5 * time.Minute

	listingTimeout = 2 * time.Minute
)

// Completion is a path that a half-typed one may stand for.
type Completion struct {
	Path string `json:"path"`
	Type Type   `json:"kind"` // Regular or Directory
}

// CompleteOptions steer [FS.Complete].
type CompleteOptions struct {
	// Limit is the most completions to return. It must be positive.
	Limit int `json:"maxResults"`

	// Excluded names folders that are neither offered nor entered, such as "node_modules".
	Excluded []string `json:"excludedDirectories"`
}

// Complete ranks the paths under root against typed text, as DSH's "@" references do.
//
// It answers from a listing in memory, and fetches the next in the background
// if that is more than a moment old. It waits for the machine only while there
// is no listing, and before it says that nothing matches.
func (f *FS) Complete(ctx context.Context, root Place, typed string, options CompleteOptions) ([]Completion, error) {
	if err := checkPlace(root); err != nil {
		return nil, err
	}
	if options.Limit < 1 {
		return nil, errorf(BadInput, "the limit of completions must be positive, not %d", options.Limit)
	}
	if err := checkNoNUL("an excluded name", options.Excluded...); err != nil {
		return nil, err
	}
	tree := complete.Tree{Root: root.Path, Excluded: slices.Clone(options.Excluded), MaxPaths: f.limits().ReferencePaths}
	query, inTree := tree.Parse(typed)
	if !inTree {
		return []Completion{}, nil
	}
	// A person who types is better served by an error than by a wait for a lost link.
	candidates, err := f.candidates(WithoutWaiting(ctx), root, tree, query, options.Limit)
	if err != nil {
		return nil, fileError(ctx, "list", root.Path, err)
	}
	completions := make([]Completion, len(candidates))
	for at, candidate := range candidates {
		if completions[at] = (Completion{candidate.Path, Regular}); candidate.Folder {
			completions[at].Type = Directory
		}
	}
	return completions, nil
}

func (f *FS) candidates(ctx context.Context, root Place, tree complete.Tree, query complete.Query, limit int) ([]complete.Candidate, error) {
	listing, next := f.listings.use(f.providers, root, tree)
	if query.InFolder && (listing == nil || listing.Partial) {
		runner, err := f.providers.host(root.Machine).runner(ctx)
		if err == nil {
			listing, err = tree.ListFolder(ctx, runner, query)
		}
		if err != nil {
			return nil, err
		}
		return listing.Best(query, limit), nil
	}
	if listing != nil {
		if best := listing.Best(query, limit); len(best) > 0 || next == nil {
			return best, nil
		}
	}
	select {
	case <-next.done:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-f.providers.open.Done():
		return nil, errClosed.Cause
	}
	if next.err != nil {
		return nil, next.err
	}
	return next.listing.Best(query, limit), nil
}

// listings holds the trees that are being completed in.
type listings struct {
	mu   sync.Mutex
	kept map[Place]*keptListing
}

type keptListing struct {
	excluded []string
	expiry   *time.Timer

	listing *complete.Listing
	staleAt time.Time
	next    *listingFetch // under way
}

type listingFetch struct {
	done    chan struct{} // The rest is set before it is closed.
	listing *complete.Listing
	err     error
}

// use returns the listing, the fetch that is under way, or both.
func (l *listings) use(p *Providers, root Place, tree complete.Tree) (*complete.Listing, *listingFetch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := l.kept[root]
	if kept == nil || !slices.Equal(kept.excluded, tree.Excluded) {
		kept = l.add(root, tree.Excluded)
	}
	kept.expiry.Reset(listingKept)
	if kept.next == nil && time.Now().After(kept.staleAt) {
		kept.next = &listingFetch{done: make(chan struct{})}
		p.inBackground(func(ctx context.Context) { l.fetch(ctx, p.host(root.Machine), tree, kept) })
	}
	return kept.listing, kept.next
}

func (l *listings) add(root Place, excluded []string) *keptListing {
	kept := &keptListing{excluded: excluded}
	kept.expiry = time.AfterFunc(listingKept, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.kept[root] == kept {
			delete(l.kept, root)
		}
	})
	if l.kept == nil {
		l.kept = map[Place]*keptListing{}
	}
	l.kept[root] = kept
	return kept
}

// fetch drops the old listing if it fails, so that nothing is offered from a machine that is gone.
func (l *listings) fetch(ctx context.Context, h *host, tree complete.Tree, kept *keptListing) {
	ctx, cancel := context.WithTimeout(WithoutWaiting(ctx), listingTimeout)
	defer cancel()
	var listing *complete.Listing
	runner, err := h.runner(ctx)
	start := time.Now()
	if err == nil {
		listing, err = tree.List(ctx, runner)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		kept.staleAt = time.Now().Add(max(listingFresh, 3*time.Since(start)))
	}
	kept.next.listing, kept.next.err = listing, err
	close(kept.next.done)
	kept.listing, kept.next = listing, nil
}
