//go:build bench

// Compare times gpugen beside a device copy, CUB, hand-written CUDA and PyTorch, checks every
// answer, and writes a table, a chart and the raw figures.
//
//	make bench BENCHFLAGS="flags"
//
// It fails if an answer is wrong or one of our jobs cannot run. A peer that cannot run is shown as
// missing, and a goal that is not met is marked; neither is a failure. The binary holds the peers'
// source, so it also runs on a machine without Go or this repository.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("compare: ")
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err == nil {
		err = run(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := os.MkdirAll(o.out, 0o777); err != nil {
		return err
	}
	var r *report
	var err error
	if o.from != "" {
		r, err = load(o.from)
	} else {
		r, err = measure(ctx, o)
	}
	if err != nil {
		return err
	}
	fmt.Print(r.table())
	return errors.Join(save(r, o.out), r.failure(), ctx.Err())
}

func load(file string) (*report, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r := new(report)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return r, nil
}

func save(r *report, dir string) error {
	figures, err := json.MarshalIndent(r, "", "\t")
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "bench.json"), figures, 0o666),
		os.WriteFile(filepath.Join(dir, "bench.md"), []byte(r.table()), 0o666),
		os.WriteFile(filepath.Join(dir, "bench.svg"), []byte(r.chart()), 0o666))
}
