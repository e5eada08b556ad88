module github.com/gpugen/gpugen/rt/gorgonia

go 1.26.0

require (
	github.com/gpugen/gpugen v0.0.0
	gorgonia.org/cu v0.9.6
)

require (
	github.com/dave/jennifer v1.7.1 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/google/uuid v1.1.1 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/gpugen/gpugen => ../..

tool github.com/gpugen/gpugen/cmd/gpugen
