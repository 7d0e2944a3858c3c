package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/dshremote/dshremote/provider"
)

func cpCommand(a *app) *cobra.Command {
	options := provider.CopyOptions{Alone: true}
	cmd := &cobra.Command{
		Use:   "cp [-r] SOURCE DESTINATION",
		Short: "Copy a file or a folder to or from a machine",
		Long: `Copy a file or a folder to or from a machine, keeping modes, times and symlinks.

If DESTINATION is a folder, the copy goes into it. Write SOURCE/. to copy only what SOURCE holds.
Each file arrives whole or not at all.`,
		Example: `  dshremote cp box:/var/log/app.log .
  dshremote cp -r dist/. box:/srv/app/public`,
		DisableFlagsInUseLine: true,
		Args:                  exactly(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.client().Locate(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			destination, err := a.client().Locate(cmd.Context(), args[1])
			if err != nil {
				return err
			}
			options.Contents = lastName(args[0]) == "." || lastName(args[0]) == ".."
			options.IntoFolder = strings.HasSuffix(filepath.ToSlash(args[1]), "/") || lastName(args[1]) == "."
			if term.IsTerminal(int(os.Stderr.Fd())) {
				var bar progressBar
				defer bar.end()
				options.Progress = bar.show
			}
			return a.client().FS.Copy(cmd.Context(), source, destination, options)
		},
	}
	cmd.Flags().BoolVarP(&options.Recursive, "recursive", "r", false, "copy a folder and all that it holds")
	return cmd
}

// lastName is the end of a target as it was typed, which Locate cleans away.
func lastName(target string) string {
	target = strings.TrimRight(filepath.ToSlash(target), "/")
	if _, name, found := strings.CutLast(target, "/"); found {
		return name
	}
	return target[strings.IndexByte(target, ':')+1:]
}

// progressBar starts at the first report, so that it does not draw over a login's questions.
type progressBar struct {
	screen *mpb.Progress
	bar    *mpb.Bar
	latest atomic.Pointer[provider.CopyProgress]
}

func (p *progressBar) show(progress provider.CopyProgress) {
	p.latest.Store(&progress)
	if p.bar == nil {
		files := decor.Any(func(decor.Statistics) string {
			latest := p.latest.Load()
			return fmt.Sprintf("%d/%d files", latest.Files, latest.TotalFiles)
		})
		p.screen = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(30))
		// A bar that is given its total later does not end by itself when the bytes are through.
		p.bar = p.screen.AddBar(0, mpb.PrependDecorators(files), mpb.AppendDecorators(
			decor.Counters(decor.SizeB1024(0), "% .1f / % .1f"),
			decor.AverageSpeed(decor.SizeB1024(0), "% .1f", decor.WCSyncSpace),
		))
		p.bar.SetTotal(progress.TotalBytes, false)
	}
	p.bar.SetCurrent(min(progress.Bytes, progress.TotalBytes))
}

func (p *progressBar) end() {
	if p.bar != nil {
		p.bar.Abort(false)
		p.screen.Wait()
	}
}
