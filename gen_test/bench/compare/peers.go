//go:build bench

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpugen/gpugen/gen_test/bench"
	"github.com/gpugen/gpugen/gen_test/bench/peers"
)

// peerPrograms unpacks and builds the peers when they are first needed.
type peerPrograms struct {
	python       string
	script, cuda func() (path string, err error)
}

func newPeerPrograms(ctx context.Context, o options, dir string) peerPrograms {
	unpack := sync.OnceValue(func() error { return os.CopyFS(dir, peers.Files) })
	return peerPrograms{
		python: o.python,
		script: func() (string, error) { return filepath.Join(dir, "main.py"), unpack() },
		cuda: sync.OnceValues(func() (string, error) {
			if o.cudaPeers != "" {
				return filepath.Abs(o.cudaPeers)
			}
			if err := unpack(); err != nil {
				return "", err
			}
			program := filepath.Join(dir, "peers.exe")
			_, err := execute(ctx, "", o.nvcc, "-std=c++17", "-O2", "--extended-lambda", "-arch=native",
				"-o", program, filepath.Join(dir, "main.cu"))
			return program, err
		}),
	}
}

// run asks a peer for every contest. The replies that it gave before any error are kept.
func (p peerPrograms) run(ctx context.Context, peer string, contests []*contest) error {
	var command []string
	locate := p.cuda
	if peer == bench.Torch || peer == bench.Eager {
		command, locate = []string{p.python}, p.script
	}
	path, err := locate()
	if err != nil {
		return err
	}
	command = append(command, path, peer)
	replies, err := execute(ctx, requests(contests), command[0], command[1:]...)
	return errors.Join(err, recordReplies(peer, replies, contests))
}

// execute returns a program's output. Its error ends with the program's last complaint.
func execute(ctx context.Context, input, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stderr, 5*time.Second
	// A peer that is killed outright would leave its workers behind.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	os.Stderr.Write(stderr.Bytes())
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		err = fmt.Errorf("%w: %s", err, complaint[strings.LastIndexByte(complaint, '\n')+1:])
	}
	return string(out), err
}

func requests(contests []*contest) string {
	var b strings.Builder
	for id, c := range contests {
		if c.job.Task != "" {
			fmt.Fprintln(&b, id, c.job.Task, strings.Trim(fmt.Sprint(c.dims), "[]"))
		}
	}
	return b.String()
}

func recordReplies(peer, replies string, contests []*contest) error {
	var stray error
	for line := range strings.Lines(replies) {
		word, reply, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, err := strconv.Atoi(word)
		if err != nil || id < 0 || id >= len(contests) {
			stray = fmt.Errorf("%.60q answers no request", line)
			continue
		}
		result, err := parseReply(reply)
		contests[id].record(peer, result, err)
	}
	return stray
}

func parseReply(reply string) (bench.Result, error) {
	if text, failed := strings.CutPrefix(reply, "error "); failed {
		return bench.Result{}, errors.New(text)
	}
	var r bench.Result
	for i, part := range strings.Split(reply, "|") {
		numbers, err := parseNumbers(part)
		switch {
		case err != nil:
			return r, err
		case i > 0:
			r.Answer = append(r.Answer, bench.Plane{Len: int(numbers[0]), Samples: numbers[1:]})
		case numbers[0] > 0:
			r.Seconds = numbers[0]
		default:
			return r, fmt.Errorf("the reply's time is %v", numbers[0])
		}
	}
	return r, nil
}

// parseNumbers returns at least one number.
func parseNumbers(text string) ([]float64, error) {
	var numbers []float64
	// C prints a NaN's sign, which ParseFloat refuses.
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "-nan", "nan")) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, x)
	}
	if len(numbers) == 0 {
		return nil, errors.New("part of the reply is empty")
	}
	return numbers, nil
}
