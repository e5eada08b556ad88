package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/gpugen/gpugen/gen"
)

var checkCommand = command{
	name: "check", operands: "[flags] [packages]",
	summary: "report errors, stale files and the use of registers; write nothing",
	details: `Check fails if a kernel has an error or a generated file is out of date. It also
lists the registers, spills and shared memory of each entry point, and fails if a kernel
is over its //gpugen:budget. These figures are stored with the PTX; for a kernel without
PTX they need NVRTC. Where -arch, -max-block or -max-shared is not given, it uses what
each package was generated with.`,
	setup: func(flags *flag.FlagSet) action {
		config := configFlags(flags)
		asJSON := flags.Bool("json", false, "print one JSON document instead of text")
		return func(c console, patterns []string) error {
			config.Patterns, config.Progress = patterns, progressOn(c.log)
			return check(c, *config, *asJSON)
		}
	},
}

func check(c console, config gen.Config, asJSON bool) error {
	packages, err := gen.Check(config)
	if err != nil {
		return err
	}
	if asJSON {
		encoder := json.NewEncoder(c.out)
		encoder.SetIndent("", "\t")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(append([]gen.Package{}, packages...)); err != nil {
			return err
		}
		return failure(packages)
	}
	for _, p := range packages {
		printUsage(c.out, p)
		printDiagnostics(c, p)
	}
	return failure(packages)
}

func printUsage(w io.Writer, p gen.Package) {
	if !slices.ContainsFunc(p.Kernels, func(k gen.Kernel) bool { return len(k.Usage) > 0 }) {
		return
	}
	fmt.Fprintln(w, p.Path)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  kernel\tentry\tarch\tregisters\tspills\tstack\tshared")
	for _, k := range p.Kernels {
		for _, u := range k.Usage {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%d\t%d\t%d\t%d\n", k.Name, u.Entry, u.ArchitectureName(), u.Registers, u.SpillBytes, u.StackBytes, u.SharedBytes)
		}
	}
	table.Flush()
}
