package emulator

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A request is a verb, four operands, a length and that many bytes. Its reply is a flag for
// failure, a value, a length and that many bytes: the data read, or the error.
// All numbers are 64-bit words in the host's order.
type verb uint64

const (
	verbAllocate verb = iota // bytes; the value is the address, or 0
	verbRelease              // address
	verbWrite                // address; the data follows
	verbRead                 // address, bytes
	verbCopy                 // to, from, bytes
	verbZero                 // address, bytes
	verbFind                 // a library's path and a name follow, each ending in NUL; the value is the entry
	verbLaunch               // entry, blocks, threads, shared bytes; the arguments follow
	verbMap                  // bytes; the path of a file follows, ending in NUL; the value is its address
)

type request struct {
	verb     verb
	operands [4]uint64
	send     []byte
	receive  []byte
}

// A process is a running machine. It ends when its requests do, so it never outlives this one idle.
type process struct {
	cmd               *exec.Cmd
	requests, replies *os.File
}

func startProcess(machine string, s Settings) (*process, error) {
	requestsIn, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer requestsIn.Close()
	replies, repliesOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer repliesOut.Close()

	cmd := exec.Command(machine, s.machineArgs()...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.ExtraFiles = []*os.File{requestsIn, repliesOut}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	return &process{cmd: cmd, requests: requests, replies: replies}, nil
}

func (p *process) stop() error {
	return errors.Join(p.requests.Close(), p.cmd.Wait(), p.replies.Close())
}

func (p *process) do(r request) (uint64, error) {
	value, refusal, err := p.exchange(r)
	if err != nil {
		return 0, fmt.Errorf("the machine has stopped: %w", err)
	}
	if refusal != nil {
		return 0, errors.New(string(refusal))
	}
	return value, nil
}

func (p *process) exchange(r request) (value uint64, refusal []byte, err error) {
	header := wordBytes(uint64(r.verb), r.operands[0], r.operands[1], r.operands[2], r.operands[3], uint64(len(r.send)))
	if _, err := p.requests.Write(append(header, r.send...)); err != nil {
		return 0, nil, err
	}
	var reply struct{ Failed, Value, Bytes uint64 }
	if err := binary.Read(p.replies, binary.NativeEndian, &reply); err != nil {
		return 0, nil, err
	}
	if reply.Failed != 0 {
		refusal = make([]byte, reply.Bytes)
		r.receive = refusal
	}
	_, err = io.ReadFull(p.replies, r.receive)
	return reply.Value, refusal, err
}

func wordBytes(words ...uint64) []byte {
	data := make([]byte, 0, 8*len(words))
	for _, word := range words {
		data = binary.NativeEndian.AppendUint64(data, word)
	}
	return data
}
