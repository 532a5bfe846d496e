package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const timeLimit = 10 * time.Minute

// A program is a command to measure. It gets only PATH and env.
type program struct {
	args, env []string
	dir       string
}

// A sample is one run.
type sample struct {
	wall, cpu time.Duration
	output    string
}

func (p program) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	cmd.Env, cmd.Dir = append([]string{"PATH=/usr/bin:/bin"}, p.env...), p.dir
	return cmd
}

func (p program) run() (sample, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := p.command(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%.300s: %w\n%s", cmd, err, &stderr)
	}
	return sample{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), stdout.String() + stderr.String()}, nil
}

// A side is one way of doing the work.
type side struct {
	name string
	run  func() (sample, error)
}

// A comparison is the sides of one piece of work, ours first.
type comparison struct {
	title  string
	rounds int
	// wall is set where waiting counts, as under Bazel. Otherwise CPU time is compared.
	wall bool
	// isWarm is set where the sides have run already, so that the first round counts.
	isWarm bool
	sides  []side
	// agree checks another side's answer against ours. The name is that side's.
	agree func(name, ours, theirs string) bool
}

// run takes the sides in turn, round by round, so that a change of load falls on all alike. A first round is not counted.
func (c comparison) run() error {
	times := make([][]float64, len(c.sides))
	for round := range c.rounds + 1 {
		if round == 0 && c.isWarm {
			continue
		}
		samples := make([]sample, len(c.sides))
		for turn := range c.sides {
			i := (turn + round) % len(c.sides)
			var err error
			if samples[i], err = c.sides[i].run(); err != nil {
				return err
			}
		}
		for i, s := range samples {
			if i > 0 && c.agree != nil && !c.agree(c.sides[i].name, samples[0].output, s.output) {
				return fmt.Errorf("%s: the answers differ.\nours:\n%s\n%s:\n%s", c.title, samples[0].output, c.sides[i].name, s.output)
			}
			if c.wall {
				s.cpu = s.wall
			}
			if round > 0 {
				times[i] = append(times[i], float64(s.cpu)/float64(time.Millisecond))
			}
		}
	}
	c.print(times)
	return nil
}

func (c comparison) print(times [][]float64) {
	fmt.Printf("\n%s: median %s time (rounds: %d)\n", c.title, map[bool]string{true: "wall", false: "CPU"}[c.wall], c.rounds)
	for i, s := range c.sides {
		fmt.Printf("  %-24s %-28s", s.name, spread(times[i], "%.1f")+" ms")
		if i > 0 {
			over, under, label := times[i], times[0], "it / "+c.sides[0].name
			if quantile(over, 0.5) < quantile(under, 0.5) {
				over, under, label = under, over, c.sides[0].name+" / it"
			}
			ratios := make([]float64, len(over))
			for round := range ratios {
				ratios[round] = over[round] / under[round]
			}
			fmt.Printf(" %s = %s", label, spread(ratios, "%.3g"))
		}
		fmt.Println()
	}
}

// spread returns the median, and the quartiles if there are five values or more.
func spread(values []float64, format string) string {
	if len(values) < 5 {
		return fmt.Sprintf(format, quantile(values, 0.5))
	}
	return fmt.Sprintf(format+" ("+format+"-"+format+")", quantile(values, 0.5), quantile(values, 0.25), quantile(values, 0.75))
}

func quantile(values []float64, q float64) float64 {
	sorted, position := slices.Sorted(slices.Values(values)), q*float64(len(values)-1)
	below := int(position)
	return sorted[below] + (position-float64(below))*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}
