PREFIX ?= /usr/local
DESTDIR ?=
GO ?= go

# These make the binary static, and the same wherever it is built.
export CGO_ENABLED = 0
BUILD = $(GO) build -trimpath -buildvcs=false -ldflags='-s -w -buildid='

GOLANGCI_LINT ?= $(GO) tool -modfile=tools/lint.mod golangci-lint
FUZZTIME ?= 5m
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

# What `make bench` measures. PEER= leaves diffoscope out.
CORPUS ?= build/corpus
PAIRS ?= rocm sudo git libc6 libssl3 tzdata linux-libc-dev tree jar wheel squashfs oci rocm-large llvm kernel firefox-esr chromium
SCALE ?= text unrelated inserted long-line members changed renamed deep symbols nested
PEER ?= build/peer/diffoscope
ECOSYSTEMS = jar wheel squashfs oci

.PHONY: bindiff test race test-32 lint gate advice disassembly fuzz install dist reproducible bench clean

bindiff:
	$(BUILD) -o $@ ./cmd/bindiff

test:
	$(GO) test -trimpath ./...

# The packages that start goroutines or share state, and the engine, which runs every format on
# several. SWEEPS are too slow to repeat in CI, and run only in `make test`.
SWEEPS = TestFlip|TestDamage$$|TestGate|TestProvenGate|TestPlantedCauses|TestFollowingTheAdvice|TestTerabyte|AmongManyExports
race:
	CGO_ENABLED=1 $(GO) test -trimpath -race ./internal/pool ./internal/store ./cmd/bindiff ./diff -skip '$(SWEEPS)'

test-32:
	GOARCH=386 $(GO) vet -trimpath ./cmd/bindiff
	GOARCH=386 $(GO) test -trimpath ./extract/... ./elfview ./internal/... ./diff/... -skip '$(SWEEPS)'

lint:
	$(GO) vet -trimpath ./...
	GOFLAGS=-trimpath $(GOLANGCI_LINT) run ./...

gate:
	$(GO) test -trimpath ./diff -run ProvenGate -v -gate-scenarios 120

advice:
	testdata/corpus/make-tool-fixes build/advice/broken
	FIXED=1 testdata/corpus/make-tool-fixes build/advice/fixed
	$(GO) test -trimpath ./internal/explain/advice -run EveryFixWorks -pairs '$(CURDIR)/build/advice'

disassembly:
	tools/opcodes/list-code build/listings
	$(GO) test -trimpath ./extract/internal/program/arch -run LLVMObjdump -v -listings '$(CURDIR)/build/listings'

fuzz:
	GO=$(GO) tools/fuzz $(FUZZTIME)

install: bindiff
	packaging/install ./bindiff ./bindiff '$(DESTDIR)$(PREFIX)'

dist: bindiff
	BUILD="$(BUILD)" packaging/dist $(PLATFORMS)

reproducible: bindiff
	+packaging/check-reproducible

bench: bindiff $(PEER)
	$(if $(filter-out $(ECOSYSTEMS),$(PAIRS)),testdata/corpus/make-corpus $(CORPUS) $(filter-out $(ECOSYSTEMS),$(PAIRS)))
	$(if $(filter $(ECOSYSTEMS),$(PAIRS)),testdata/corpus/make-ecosystems $(CORPUS) $(filter $(ECOSYSTEMS),$(PAIRS)))
	$(if $(SCALE),testdata/corpus/make_scale.py $(CORPUS) $(SCALE))
	$(GO) run -trimpath ./tools/bench -corpus $(CORPUS) -pairs '$(PAIRS)' -scale '$(SCALE)' -peer '$(PEER)'

build/peer/diffoscope:
	testdata/corpus/get-diffoscope build/peer

clean:
	rm -rf bindiff build dist
