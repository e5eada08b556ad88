package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/internal/sm"
)

var generateCommand = command{
	name: "generate", operands: "[flags] [packages]",
	summary: "write CUDA, PTX and wrappers for the kernels (the default)",
	details: `Generate writes gpugen_gen.go, gpugen_gen.cu and gpugen_gen.ptxz in each package that has
kernels, and a test that fails once they are stale. With no packages named, it takes the
current one. A package with an error keeps its old files.
NVRTC runs only for kernels whose CUDA has changed.`,
	setup: func(flags *flag.FlagSet) action {
		config := configFlags(flags)
		flags.BoolVar(&config.ForcePTX, "force", false, "run NVRTC even for kernels that have not changed")
		verbose := flags.Bool("v", false, "list what is compiled, written and removed")
		return func(c console, patterns []string) error {
			config.Patterns, config.Progress = patterns, progressOn(c.log)
			return generate(c, *config, *verbose)
		}
	},
}

func generate(c console, config gen.Config, verbose bool) error {
	packages, err := gen.Generate(config)
	for _, p := range packages {
		printDiagnostics(c, p)
		if verbose {
			printChanges(c, p)
		}
	}
	if err != nil {
		return withCommandHint(err, config.Patterns)
	}
	if !slices.ContainsFunc(packages, hasNews) {
		fmt.Fprintln(c.log, "gpugen: found no kernels; put //gpugen:kernel on the line before a function")
	}
	return failure(packages)
}

func hasNews(p gen.Package) bool {
	return len(p.Kernels)+len(p.Diagnostics)+len(p.Notices)+len(p.Removed) > 0
}

// withCommandHint covers a misspelt command, which looks like the name of a package.
func withCommandHint(err error, patterns []string) error {
	if len(patterns) > 0 && !strings.ContainsAny(patterns[0], "./") {
		return usageError(fmt.Sprintf("%s is neither a command nor a package that loads: %v", patterns[0], err))
	}
	return err
}

func printDiagnostics(c console, p gen.Package) {
	dir, _ := os.Getwd() // without it, paths stay absolute
	for _, d := range p.Diagnostics {
		fmt.Fprint(c.log, d.Format(dir))
	}
	for _, notice := range p.Notices {
		fmt.Fprintf(c.log, "gpugen: %s: %s\n", p.Path, notice)
	}
}

func printChanges(c console, p gen.Package) {
	for _, k := range p.Kernels {
		if len(k.Compiled) > 0 && !p.Failed() {
			var archs []sm.Arch
			for _, arch := range k.Compiled {
				archs = append(archs, sm.Arch(arch))
			}
			fmt.Fprintf(c.out, "%s: compiled %s for %v\n", p.Path, k.Name, archs)
		}
	}
	for _, name := range p.Written {
		fmt.Fprintf(c.out, "%s: wrote %s\n", p.Path, name)
	}
	for _, name := range p.Removed {
		fmt.Fprintf(c.out, "%s: removed %s\n", p.Path, name)
	}
}

func failure(packages []gen.Package) error {
	if slices.ContainsFunc(packages, gen.Package.Failed) {
		return errReported
	}
	return nil
}
