package provider

import "context"

// HeldText returns the text that came with a Resolve in a tool call. It reports
// false if none did, or if ReadText would fail.
func (f *FS) HeldText(ctx context.Context, target Target, info *Info) (string, bool) {
	if info == nil || f.providers.memory.content(target.Machine, info.Version) == nil {
		return "", false
	}
	target.AsOf = info.Version
	text, err := f.ReadText(ctx, target)
	return text, err == nil
}
