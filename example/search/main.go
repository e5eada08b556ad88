// Search is an HTTP service for the exact nearest neighbours among vectors that stay on the device.
//
// Usage:
//
//	search [-listen 127.0.0.1:8080] vectors
//
// The vectors are a file named *.csv with one on each line, or an IDX file of bytes such as those of
// MNIST. Either may be compressed and end in .gz. A request holds a batch of queries:
//
//	curl -d '{"k": 2, "queries": [[0, 1], [5, 5]]}' http://127.0.0.1:8080/search
//	{"neighbours":[[{"index":3,"distance":0},{"index":0,"distance":1}],[...]]}
//
// Distances are squared. The service has no authentication.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/gpugen/gpugen/rt"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("search: ")
	address := flag.String("listen", "127.0.0.1:8080", "listen on this `address`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: search [-listen address] vectors")
	}
	log.Fatal(run(*address, flag.Arg(0)))
}

func run(address, path string) error {
	vectors, err := readVectors(path)
	if err != nil {
		return err
	}
	device, err := rt.Default()
	if err != nil {
		return err
	}
	stream, err := device.NewStream()
	if err != nil {
		return err
	}
	resident, err := rt.UploadDense(stream, vectors)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("%d vectors of %d numbers on %s, at http://%s/search", vectors.Shape[0], vectors.Shape[1], device.Name(), listener.Addr())
	server := http.Server{Handler: handler(resident), ReadTimeout: time.Minute, WriteTimeout: 10 * time.Minute}
	return server.Serve(listener)
}
