# Every task installs what it needs. docs/contributing/testing.md has the details and the variables.

# Scenarios mostly wait, so more of them run at once than there are cores.
CLUSTERS ?= 6
RUN ?= .
HISTORIES ?= 100000
SEED ?= 1
FLEETS ?= 200
BUSY_FLEETS ?= 12
INCIDENTS ?= 5000
FUZZTIME ?= 30s

PINNED := go run ./tools/pinned
SCENARIOS := ./integration/scenarios

.PHONY: help build image deploy dist demo sandbox quick test unit scenarios chaos simulation faults fuzz bench dist-test e2e karpenter lint generate check-generated

help: ## List these tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into bin/
	go build -o bin/ ./cmd/...

image: ## Build the image to a tarball; IMAGE=repository:tag pushes it instead
	go run ./tools/release/cmd/image build

deploy: ## Push IMAGE=repository:tag, and install it in the current context
	go run ./tools/release/cmd/image deploy

dist: ## Build the plugin's archives, the install YAML and the chart into dist/
	go run ./tools/release/cmd/dist

# Debug information is much of a first build's time, and nobody debugs a demo.
demo sandbox: export GOFLAGS += -gcflags=all=-dwarf=false -ldflags=-w

demo: ## Drain three zones of a throwaway cluster, catch a bad patch, and tell the story
	go run ./integration/cmd/sandbox -demo

sandbox: ## Keep that cluster up until Ctrl-C, and print its kubeconfig; WEBHOOK=1 adds that component
	go run ./integration/cmd/sandbox $(if $(WEBHOOK),-webhook)

quick: ## Run the decision tests and a short simulation, with no cluster, in under a minute
	go test ./pkg/... ./internal/drain/... ./internal/text/... ./internal/coordinator/...

test: unit scenarios ## Run the unit tests, then the scenarios

unit: ## Run the unit tests, with the race detector
	go test -race -run '$(RUN)' $$(go list ./... | grep -v '$(SCENARIOS:.%=%)$$')

# Installing first shows progress, and keeps a first build out of the tests' time limit.
scenarios: ## Run the scenarios on real control planes; RUN=regexp picks some
	@$(PINNED) kubernetes etcd kwok prometheus promtool alertmanager helm >/dev/null
	go test -count=1 -timeout 30m -parallel $(CLUSTERS) -run '$(RUN)' $(SCENARIOS)

chaos: simulation faults fuzz ## Try to break the promises: the next three

simulation: ## Play HISTORIES random histories from SEED and INCIDENTS incidents, and roll FLEETS random fleets
	go test -count=1 -timeout 0 -v ./internal/coordinator/simulation -histories $(HISTORIES) -rapid.seed $(SEED) -fleets $(FLEETS) -incidents $(INCIDENTS) \
		-visits $(INCIDENTS) -trials $(FLEETS) -first-trial 1000 -busy-fleets $(BUSY_FLEETS)

faults: ## Crash, freeze and cut off the daemons; then check that a test notices each missing safeguard
	@$(PINNED) kubernetes etcd kwok >/dev/null
	go test -tags chaos -count=1 -timeout 1h -p 1 -parallel $(CLUSTERS) -run '$(RUN)' ./integration/chaos ./integration/mutants

fuzz: ## Fuzz each parser for FUZZTIME
	for package in $$(git grep -l '^func Fuzz' | xargs dirname); do go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) ./$$package || exit; done

bench: ## Measure nodedrain at 5,000 nodes, and beside kubectl drain; needs a quiet machine, and 20 minutes for its slow roll
ifndef CASES
	go test -run '^$$' -bench . -benchtime 3s -count 3 -timeout 1h -p 1 ./internal/...
endif
	go run ./integration/cmd/bench $(if $(CASES),-cases $(CASES))

dist-test: ## Drain a node with what make dist and go install produce
	go test -tags dist -count=1 -timeout 30m ./integration/artifacts

e2e: ## Run the image on real kubelets; needs Linux and root
	go test -tags e2e -count=1 -timeout 30m -v ./integration/e2e

karpenter: ## Drain nodes beside Karpenter's real controller; needs Linux
	go test -tags karpenter -count=1 -timeout 30m -parallel $(CLUSTERS) -v -run '$(RUN)' ./integration/karpenter

# The linter's cache has files' paths in it, so one that is shared between checkouts reports on files that are gone.
lint: export GOLANGCI_LINT_CACHE ?= $(shell go env GOCACHE)-lint/$(firstword $(shell pwd | cksum))
lint: ## Run go vet, golangci-lint and actionlint
	go vet -tags chaos,dist,e2e,karpenter ./...
	linter=$$($(PINNED) golangci-lint) && "$$linter" run
	linter=$$($(PINNED) actionlint) && "$$linter"

generate: ## Regenerate the CRDs and all else that derives from the source
	go generate ./...

check-generated: ## Fail if generate or go mod tidy would change anything
	@.ci/check-generated
	go mod tidy -diff
