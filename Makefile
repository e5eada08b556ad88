GO ?= go

STATICCHECK_VERSION := v0.8.2
TOOLS := $(CURDIR)/build/tools/$(STATICCHECK_VERSION)
STATICCHECK := $(TOOLS)/staticcheck

# build/ may hold Go files that are not ours to check.
PACKAGES := ./analysis/... ./cmd/... ./example/... ./gen/... ./gen_test/... ./internal/... ./rt/... ./templates/...

# The benchmarks' generated files are not committed, so the code that calls them builds only with this tag.
TAGS := -tags=bench

# The CPU's benchmark is a module of its own, since it needs gonum.
CPU_BENCH := gen_test/bench/cpu

# rt/beam and example/tpch are modules of their own, which depend on nearly 700 packages. Those compile sooner unoptimised.
# The rest keep their usual flags, and so come from the build cache.
OPTIMISED := std golang.org/x/... github.com/dave/... github.com/ebitengine/... github.com/gpugen/...
UNOPTIMISED_DEPENDENCIES = GOFLAGS="$(shell $(GO) env GOFLAGS) '-gcflags=all=-N -l -dwarf=false' $(OPTIMISED:%=-gcflags=%=)"

QEMU ?= qemu-aarch64

.PHONY: demo bench-wrappers test emulator race arm64 lint generate check-generated gorgonia beam bench bench-cpu gpu-tests clean

# Generates and runs example/photo. It needs only Go. Give it a picture with PHOTO=file.
demo:
	$(GO) generate ./example/photo
	mkdir -p build
	$(GO) run ./example/photo -o build/photo.png $(PHOTO)

# Without PTX, which would take minutes: a GPU then needs NVRTC at run time.
bench-wrappers:
	$(GO) tool gpugen -no-ptx ./gen_test/bench/kernels

# Most of the tests' time is compiling, and much of that is collecting garbage.
test: export GOGC ?= 400

# Tests that need g++, NVRTC or a GPU are skipped where it is missing. FULL=1 adds the slow ones and the benchmarks' own, as CI does.
ifdef FULL
test: bench-wrappers
	$(GO) test $(TAGS) -vet=off -timeout 30m $(TESTFLAGS) $(PACKAGES)
else
test:
	$(GO) test -vet=off -timeout 30m -short $(TESTFLAGS) $$($(GO) list $(PACKAGES) | grep -v /gen_test/bench)
endif

# Runs the device code of every suite, where CI has the time for only some.
emulator:
	GPUGEN_DEVICE=emulator $(GO) test -vet=off -timeout 30m -short $(TESTFLAGS) -run '^TestSuites$$' ./gen_test

lint: $(STATICCHECK) bench-wrappers
	@unformatted=$$(git ls-files -z --cached --others --exclude-standard '*.go' | xargs -0 "$$($(GO) env GOROOT)/bin/gofmt" -l) && \
		if [ -n "$$unformatted" ]; then echo "gofmt would change:" $$unformatted; exit 1; fi
	$(GO) vet $(TAGS) $(PACKAGES)
	$(STATICCHECK) $(TAGS) $(PACKAGES)
	$(GO) -C $(CPU_BENCH) generate ./...
	$(GO) -C $(CPU_BENCH) vet ./...
	cd $(CPU_BENCH) && $(STATICCHECK) ./...
	$(GO) vet -tags=purego ./internal/simd
	$(GO) -C internal/simd/generate vet ./...
	cd internal/simd/generate && $(STATICCHECK) ./...
	$(GO) test ./gen_test -run '^TestSuitesPassLint$$' -staticcheck=$(STATICCHECK)

# Installing by version leaves go.mod alone.
$(STATICCHECK):
	GOBIN=$(TOOLS) $(GO) install honnef.co/go/tools/cmd/staticcheck@$(STATICCHECK_VERSION)

# The race detector needs a C compiler.
race:
	$(GO) test -race $(TESTFLAGS) -run '^Test(CPU|Emulator|TwoDevices|Cancellation)' ./gen_test/conformance

# Runs the NEON code, and the suites that reach it, under QEMU's emulation of one process.
arm64:
	@command -v "$(QEMU)" >/dev/null || { echo "install qemu-user, or set QEMU to its program for aarch64"; exit 1; }
	CGO_ENABLED=0 GOARCH=arm64 $(GO) vet ./internal/simd
	$(GO) test ./gen_test -run '^TestSuitesOnARM64$$' -qemu="$(QEMU)"

# PTX is kept while its source is unchanged, so the result does not depend on the release of NVRTC.
generate:
	$(GO) generate $$($(GO) list $(PACKAGES) | grep -v /gen_test/bench/)
	$(GO) -C rt/beam generate ./internal/kernels
	$(UNOPTIMISED_DEPENDENCIES) $(GO) -C example/tpch generate

check-generated: generate
	@stale=$$(git status --porcelain -- '*gpugen_gen*' 'internal/simd/kernels_*' internal/simd/operators.go) && \
		if [ -n "$$stale" ]; then echo "generated files differ from those committed:"; echo "$$stale"; exit 1; fi

# CUDA_12 holds include/ and lib/stubs/ of CUDA 12: gorgonia.org/cu does not build against 13.
gorgonia: export CGO_CFLAGS += -I$(CUDA_12)/include
gorgonia: export CGO_LDFLAGS += -L$(CUDA_12)/lib/stubs
gorgonia: $(STATICCHECK)
	@test -f "$(CUDA_12)/include/cuda.h" || { echo "set CUDA_12 to a folder with include/cuda.h of CUDA 12"; exit 1; }
	$(GO) -C rt/gorgonia generate ./...
	$(GO) -C rt/gorgonia build ./...
	$(GO) -C rt/gorgonia vet ./...
	cd rt/gorgonia && $(STATICCHECK) ./...

# Tests and lints rt/beam and example/tpch. The tests start Prism in a network namespace that has only loopback.
beam: $(STATICCHECK)
	export $(UNOPTIMISED_DEPENDENCIES); for module in rt/beam example/tpch; do \
		(cd $$module && $(GO) test -tags=beam -vet=off $(TESTFLAGS) ./... && $(GO) vet -tags=beam ./... && $(STATICCHECK) -tags=beam ./...) || exit; \
	done

bench:
	$(GO) generate ./gen_test/bench/kernels
	$(GO) run $(TAGS) ./gen_test/bench/compare $(BENCHFLAGS)

bench-cpu:
	$(GO) -C $(CPU_BENCH) generate ./...
	$(GO) -C $(CPU_BENCH) run . $(BENCHFLAGS)

# Leaves test binaries in build/gpu-tests, for a GPU machine without Go. It needs NVRTC.
gpu-tests:
	$(GO) run ./gen_test/pack -o build/gpu-tests $(SUITES)

clean:
	rm -rf build gen_test/bench/kernels/gpugen_gen* $(CPU_BENCH)/kernels/gpugen_gen*
