package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/provider"
)

type listedJob struct {
	Machine string `json:"machine"`
	provider.Job
}

func jobsCommand(a *app) *cobra.Command {
	var asJSON bool
	var toEnd []string
	cmd := &cobra.Command{
		Use:   "jobs [NAME]",
		Short: "List the commands that run on a machine, or end some",
		Long: `List the commands that dshremote runs on a machine, whoever started them from this account, or end some.

Without NAME, it asks the machines that this computer is using.`,
		Example: "  dshremote jobs\n  dshremote jobs box --end k3v7q2xa",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd)
			}
			if len(toEnd) > 0 && len(args) == 0 {
				return errors.New("--end needs the machine, as in `dshremote jobs NAME --end ID`")
			}
			chosen, err := chooseMachines(a, args)
			if err != nil {
				return err
			}
			if len(toEnd) > 0 {
				return inParallel(toEnd, func(_ int, id string) error {
					return a.client().Subprocess.EndJob(cmd.Context(), chosen[0].ID, id)
				})
			}
			// One machine that is down does not hide the others.
			listed, err := listJobs(cmd.Context(), a, chosen)
			switch {
			case asJSON:
				return errors.Join(printJSON(cmd, listed), err)
			case len(listed) > 0:
				return errors.Join(printJobs(cmd, listed), err)
			case err == nil:
				cmd.PrintErrln("Nothing is running.")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringSliceVar(&toEnd, "end", nil, "end the jobs with these `ID`s, and all their processes")
	cmd.MarkFlagsMutuallyExclusive("json", "end")
	return cmd
}

func chooseMachines(a *app, names []string) ([]machines.Machine, error) {
	if len(names) == 1 {
		named, err := a.machines().ByName(names[0])
		return []machines.Machine{named}, err
	}
	inUse := a.client().MachinesInUse()
	all, err := a.machines().List()
	return slices.DeleteFunc(all, func(m machines.Machine) bool { return !slices.Contains(inUse, m.ID) }), err
}

func listJobs(ctx context.Context, a *app, chosen []machines.Machine) ([]listedJob, error) {
	found := make([][]provider.Job, len(chosen))
	err := inParallel(chosen, func(at int, m machines.Machine) (err error) {
		found[at], err = a.client().Subprocess.Jobs(ctx, m.ID)
		return err
	})
	listed := []listedJob{}
	for at, jobs := range found {
		for _, job := range jobs {
			listed = append(listed, listedJob{chosen[at].Name, job})
		}
	}
	return listed, err
}

func inParallel[T any](items []T, do func(at int, item T) error) error {
	failures := make([]error, len(items))
	var working sync.WaitGroup
	for at, item := range items {
		working.Go(func() { failures[at] = do(at, item) })
	}
	working.Wait()
	return errors.Join(failures...)
}

func printJobs(cmd *cobra.Command, listed []listedJob) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MACHINE\tID\tPID\tAGE\tSTATE\tCOMMAND")
	for _, job := range listed {
		state := "running"
		if job.OnLease {
			state = "on lease"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%v\t%s\t%.120s\n", printable.Line(job.Machine), printable.Line(job.ID), job.PID,
			time.Since(job.Started).Truncate(time.Second), state, printable.Line(job.Command))
	}
	return table.Flush()
}
