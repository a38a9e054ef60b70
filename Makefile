# Every task installs what it needs. docs/testing.md has the details and the variables.

# Scenarios mostly wait, so more of them run at once than there are cores.
CLUSTERS ?= 6
RUN ?= .

PINNED := go run ./integration/cmd/pinned
SCENARIOS := ./integration/scenarios

.PHONY: help build demo sandbox test unit scenarios lint generate check-generated

help: ## List these tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into bin/
	go build -o bin/ ./cmd/...

demo: ## Drain three zones of a throwaway cluster, and tell the story
	go run ./integration/cmd/sandbox -demo

sandbox: ## Keep that cluster up until Ctrl-C, and print its kubeconfig
	go run ./integration/cmd/sandbox

test: unit scenarios ## Run the unit tests, then the scenarios

unit: ## Run the unit tests, with the race detector
	go test -race -run '$(RUN)' $$(go list ./... | grep -v '$(SCENARIOS:.%=%)$$')

# Installing first shows progress, and keeps a first build out of the tests' time limit.
scenarios: ## Run the scenarios on real control planes; RUN=regexp picks some
	@$(PINNED) kubernetes etcd kwok prometheus >/dev/null
	go test -count=1 -timeout 30m -parallel $(CLUSTERS) -run '$(RUN)' $(SCENARIOS)

lint: ## Run go vet and golangci-lint
	go vet ./...
	linter=$$($(PINNED) golangci-lint) && "$$linter" run

generate: ## Regenerate the CRDs and all else that derives from the source
	go generate ./...

check-generated: ## Fail if generate or go mod tidy would change anything
	@.ci/check-generated
	go mod tidy -diff
