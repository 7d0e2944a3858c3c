# scripts/setup.sh puts its Node and pnpm here.
export PATH := $(CURDIR)/.tools/node/bin:$(CURDIR)/.tools/pnpm/node_modules/.bin:$(PATH)

# Test machines need root for their namespaces; the compiler does not.
AS_ROOT := $(if $(filter 0,$(shell id -u)),,-exec 'sudo -E')

PLATFORM = $(shell go env GOOS)-$(shell go env GOARCH)
PLATFORMS := $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)

# A cache shared between clones replays findings under another clone's paths, where no exclusion matches.
LINT_CACHE = '$(CURDIR)/.tools/linter-cache'

GO_TEST = go test $(AS_ROOT) -count=1 -timeout 40m
# The race detector cannot see into the built program that these drive. It watches the search in conformance.
WITHOUT_RACE := $(addprefix ./integration/,browser windows install soak demo) ./provider/internal/search

SOURCES = git ls-files --cached --others --exclude-standard

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: build package release setup quick test test-windows lint bench soak demo demo-web clean help

build: ## Build bin/dshremote
	scripts/build.sh $(PLATFORM) bin

package: ## Pack the plugin for this computer as dist/dshremote-VERSION.tgz
	scripts/package.sh $(PLATFORM)

release: ## Put the plugin for every platform, the CLI archives and their checksums in dist/
	scripts/package.sh $(PLATFORMS)
	scripts/archive.sh

setup: ## Install sshd, Node, DSH and the linters, where they are missing
	@scripts/setup.sh system dsh plugin linter

quick: ## Run the tests that need neither root nor a test machine
	@scripts/setup.sh dsh plugin
	go test $$(go list ./... | grep -v /integration/)
	npm test

# Conformance and parity wait much, so each runs more tests at once than two cores would.
test: setup package ## Run every test, against real sshd and real DSH
	npm test
	$(GO_TEST) -race -parallel 3 ./integration/conformance $$(go list ./... | grep -vxF "$$(go list $(WITHOUT_RACE) ./integration/parity)")
	$(GO_TEST) $(WITHOUT_RACE)
	$(GO_TEST) -parallel 4 ./integration/parity

test-windows: setup package ## Run DSH for Windows under Wine, with the plugin; needs micromamba
	@scripts/setup.sh windows
	go test -tags windowsdsh $(AS_ROOT) -count=1 ./integration/windows

lint: setup ## Check the Go, shell and TypeScript sources
	@unformatted=$$($(SOURCES) '*.go' | xargs gofmt -l) && [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...
	GOLANGCI_LINT_CACHE=$(LINT_CACHE) .tools/linter/bin/golangci-lint run
	$(SOURCES) '*.sh' .ci/run | xargs shellcheck
	npm run lint
	npm run typecheck
	scripts/check-generated.sh

bench: build package ## Time every interface beside its baseline; see docs/benchmarks.md
	@scripts/setup.sh system dsh plugin
	go run $(AS_ROOT) ./integration/bench
	go run $(AS_ROOT) ./integration/guibench
	go run $(AS_ROOT) ./integration/callbench
	go run $(AS_ROOT) ./integration/login/coldbench
	go run $(AS_ROOT) ./integration/searchbench
	go run $(AS_ROOT) ./integration/cpbench
	go run $(AS_ROOT) ./integration/servicebench

soak: ## Check 10,000 operations through 200 faults; SEED=N chooses others
	@scripts/setup.sh system
	go test $(AS_ROOT) -count=1 -timeout 60m -v ./integration/soak -operations 10000 -workers 32 -faults 200 -seed $(or $(SEED),1)

demo: ## Watch DSH fix a failing test over SSH; needs no API key and no server
	@scripts/setup.sh dsh
	@$(MAKE) --silent package >/dev/null
	@go run ./integration/demo

demo-web: ## Open DSH's page on the demo machine, with the same scripted agent
	@scripts/setup.sh dsh
	@$(MAKE) --silent package >/dev/null
	@go build -o dist/demo ./integration/demo # go run would report Ctrl-C as a failure.
	@dist/demo -web

clean: ## Remove what was built and installed
	rm -rf bin dist .tools node_modules

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile
