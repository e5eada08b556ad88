package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// These bound the memory and the time that one request can take.
const mostBytes, mostQueries, mostNeighbours = 16 << 20, 1024, 1024

type request struct {
	K int `json:"k"`
	// A pointer tells null, as which JavaScript writes NaN, from 0.
	Queries [][]*float32 `json:"queries"`
}

type response struct {
	Neighbours [][]neighbour `json:"neighbours"`
}

func handler(vectors *rt.Mat[float32]) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		queries, k, err := readRequest(r.Body, vectors.Shape()[1])
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, fmt.Sprintf("a request may have at most %d bytes", mostBytes), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// If the client leaves, the context ends the kernel.
		found, err := Nearest(r.Context(), vectors, queries, k)
		if err != nil {
			log.Print(err)
			http.Error(w, "the search failed", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(response{slices.Collect(slices.Chunk(found.Data, found.Shape[1]))}); err != nil {
			log.Print(err)
		}
	})
	return http.MaxBytesHandler(mux, mostBytes)
}

func readRequest(body io.Reader, dimension int) (queries matrix, k int, err error) {
	text, err := io.ReadAll(body)
	if err != nil {
		return queries, 0, err
	}
	var r request
	switch err := json.Unmarshal(withoutByteOrderMark(text), &r); {
	case err != nil:
		return queries, 0, fmt.Errorf(`want JSON in UTF-8, such as {"k": 1, "queries": [[0, 1]]}: %w`, err)
	case r.K < 1 || r.K > mostNeighbours:
		return queries, 0, fmt.Errorf("k is %d, but must be from 1 to %d", r.K, mostNeighbours)
	case len(r.Queries) < 1 || len(r.Queries) > mostQueries:
		return queries, 0, fmt.Errorf("there are %d queries, but must be from 1 to %d", len(r.Queries), mostQueries)
	}
	for i, query := range r.Queries {
		if len(query) != dimension {
			return queries, 0, fmt.Errorf("query %d has %d numbers, but the vectors have %d", i, len(query), dimension)
		}
		for _, x := range query {
			if x == nil || !inRange(*x) {
				return queries, 0, fmt.Errorf("query %d holds null, or a number beyond ±%g", i, largest)
			}
			queries.Data = append(queries.Data, *x)
		}
	}
	queries.Shape = arr.Ix2{len(r.Queries), dimension}
	return queries, r.K, nil
}
