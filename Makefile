# Every target installs what it lacks: system packages through apt, everything else into .tools/.

# The cross-compiler: zig, or cross, which needs Docker or Podman.
BUILDER ?= zig
# The minisign secret key that signs updates. By default, one is made in ~/.config/blackthorn/.
export RELEASE_KEY ?=
# The cases that `make smoke` runs.
CASES ?= determinism kernels bench online offline minui allium
# Whether its playthroughs use the game's own content (full), or play a run of a few seconds at 30 fps (short).
LENGTH ?= full
# How long `make fuzz` runs each fuzz target, and which targets; all by default.
FUZZ_SECONDS ?= 300
TARGETS ?=
# The tests that `make services` runs, such as test_quick; all by default.
TESTS ?=

SHELL := bash
MAKEFLAGS += --no-print-directory
# Two apt-gets cannot run at once, and cargo uses every core by itself.
.NOTPARALLEL:

export PATH := $(CURDIR)/.tools/venv/bin:$(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)
export CARGO_TARGET_DIR := $(CURDIR)/target

SETUP := toolchain/setup
ORDEAL := target/debug/ordeal
# A container's build output is kept apart from the host's.
CROSS_DIR := target$(if $(filter cross,$(BUILDER)),/cross)
CROSS_BUILD := BUILDER=$(BUILDER) CARGO_TARGET_DIR='$(CURDIR)/$(CROSS_DIR)' toolchain/cross/build.sh

TRIPLE_x86_64 := x86_64-unknown-linux-gnu
TRIPLE_aarch64 := aarch64-unknown-linux-gnu
TRIPLE_armv7 := armv7-unknown-linux-gnueabihf
ARMV7_OUT := $(CROSS_DIR)/$(TRIPLE_armv7)/release
SERVERS := server-x86_64 server-aarch64 server-armv7
FIRMWARES := onion minui allium
HOST_ARCH := $(patsubst armv7%,armv7,$(shell uname -m))

SOUND_EFFECTS := $(basename $(notdir $(wildcard assets/audio/sounds/*.toml)))
SHELL_SCRIPTS := .ci/run toolchain/qemu/init toolchain/cross/shim/rustup $(wildcard .ci/*.sh toolchain/*.sh toolchain/*/*.sh toolchain/*/*.port)

# The examples that `host-programs` builds.
EXAMPLES := --example bandwidth --example bot

# Every cargo command on the host selects the whole workspace, so that all share one build of the dependencies.
WORKSPACE := --workspace --locked

.PHONY: help run check test test-unit test-python test-long test-window test-example lint lint-layout lint-clippy lint-docs lint-scripts smoke bandwidth
.PHONY: dist $(FIRMWARES) updates $(SERVERS) desktop image test-image handheld-program
.PHONY: bench screenshots sounds clean ordeals faults capacity soak fuzz services ordeal-tool
.PHONY: host-programs guest-programs host-tools python-tools signing-tools window-tools guest-tools

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

run: host-tools ## play in a window; ARGS are passed to the game
	cargo build --release --locked -p blackthorn
	@toolchain/run.sh $(ARGS)

check: lint-layout lint-clippy test-unit ## the quick check after an edit: Rust's lints and the unit tests

test: host-tools signing-tools test-unit test-python test-window ## run every host test, the long ones at a reduced size
	cargo test $(WORKSPACE) --doc
	cargo test $(WORKSPACE) --test '*'

test-unit: host-tools
	cargo test $(WORKSPACE) --lib

test-python: python-tools signing-tools
	python -m unittest --quiet toolchain.package.test_launcher toolchain.package.test_update \
		toolchain.lint.test_structure toolchain.synth.test_synth

test-long: host-tools python-tools ## run the long tests at their full size, and check the music against its scores
	cargo test $(WORKSPACE) --tests -- --ignored
	python -m toolchain.synth --check

test-window: host-programs python-tools window-tools ## press real keys in the real window, on a virtual X display
	python -m unittest --quiet toolchain.desktop.test_window

test-example: host-programs python-tools ## play a run in real time with the protocol crate's example bot
	python -m unittest --quiet toolchain.server.test_example_bot

lint: lint-layout lint-clippy lint-docs lint-scripts ## check the Rust, the protocol's API docs, the Python, the shell scripts and the generated sound effects

lint-layout: python-tools
	@$(SETUP)/rust.sh rustfmt
	cargo fmt --all --check
	python -m toolchain.lint.structure

lint-clippy: host-tools
	@$(SETUP)/rust.sh clippy
	cargo clippy $(WORKSPACE) --all-targets -- --deny warnings

lint-docs: host-tools
	RUSTDOCFLAGS='--deny warnings' cargo doc $(WORKSPACE) --no-deps

lint-scripts: python-tools
	@$(SETUP)/packages.sh shellcheck
	ruff check
	ruff format --check
	mypy
	shellcheck --external-sources --source-path=toolchain/setup --source-path=toolchain $(SHELL_SCRIPTS)
	@python -m toolchain.synth --check $(SOUND_EFFECTS)

dist: $(FIRMWARES) updates $(SERVERS) desktop ## build every package, and the handheld's signed update, into dist/

onion: ## build the Onion zip alone; `make minui` and `make allium` build the other two
$(FIRMWARES): handheld-program
	python -m toolchain.package.handheld $@ $(ARMV7_OUT)/blackthorn

updates: handheld-program ## sign the handheld's update with RELEASE_KEY, into dist/updates/
	python -m toolchain.package.update $(ARMV7_OUT)/blackthorn

$(SERVERS): server-%: updates
	$(CROSS_BUILD) $(TRIPLE_$*) -p blackthorn-server
	python -m toolchain.package.server $(TRIPLE_$*) $(CROSS_DIR)/$(TRIPLE_$*)/release/blackthorn-server dist/blackthorn-$@.tar.gz

# The image for `cross` has no SDL2, so zig builds this package whatever BUILDER is.
desktop: host-tools python-tools ## build the desktop tarball alone
	python -m toolchain.cross.sdl_stand_in .tools/sdl-stand-in
	BUILDER=zig toolchain/cross/build.sh $(TRIPLE_x86_64) -p blackthorn
	python -m toolchain.package.desktop target/$(TRIPLE_x86_64)/release/blackthorn

image: server-$(HOST_ARCH) ## build the server's container image, with Docker or Podman
	toolchain/server/image.sh dist/blackthorn-$<.tar.gz

test-image: image host-programs ## play a run on the server's image, and restart it
	python -m unittest --quiet toolchain.server.test_image

handheld-program: host-tools python-tools signing-tools
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn --no-default-features
	python -m toolchain.package.dependencies

smoke: guest-programs guest-tools host-programs ## play the zips on the QEMU handheld; CASES picks some of the cases
	python -m toolchain.qemu.smoke --armv7-build $(ARMV7_OUT) --length $(LENGTH) $(CASES)

# The programs are built with the tests, since the tests' dependencies turn on features that would otherwise differ.
host-programs: host-tools
	cargo build $(WORKSPACE) --bins --tests $(EXAMPLES)

# The NEON kernels compile only for ARM, so clippy checks them here, as the compiler of their tests.
guest-programs: onion $(filter $(FIRMWARES),$(CASES)) $(if $(filter update%,$(CASES)),updates)
ifneq ($(filter update%,$(CASES)),)
	@$(SETUP)/packages.sh dosfstools
	toolchain/qemu/older_build.sh
endif
ifneq ($(filter kernels,$(CASES)),)
	@$(SETUP)/rust.sh clippy
	RUSTC_WORKSPACE_WRAPPER=clippy-driver CARGO_PROFILE_RELEASE_LTO=off \
		$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn-kernels --tests
endif
ifneq ($(filter baseline,$(CASES)),)
	@$(SETUP)/guest.sh sdl
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn-bench-sdl2
endif

bandwidth: host-programs ## count the bytes of an eight-player fight
	target/debug/examples/bandwidth

capacity: ordeal-tool ## measure the server on one core, with 100 and 1,000 players, with one player and five bots, under a flood and during downloads
	$(ORDEAL) siege
	$(ORDEAL) downloads
	$(ORDEAL) backfill
	$(ORDEAL) capacity

bench: bandwidth ## run bandwidth and capacity, and measure instructions and memory on the QEMU handheld
	$(MAKE) smoke CASES="bench baseline memory"
	$(MAKE) capacity

faults: ordeal-tool ## the long fault simulation; ARGS such as "--seed 7 --seeds 1" repeat a failure
	$(ORDEAL) faults $(ARGS)

soak: ordeal-tool ## run the server under load for an hour, and check for leaks
	$(ORDEAL) soak $(ARGS)

ordeals: faults test-example server-aarch64 server-armv7 ## the stress tests: faults, kills, a full disk, a locked database, a backup, ARM servers, power cuts and updates
	toolchain/ordeals.sh
	$(MAKE) smoke CASES="power update update-refusals update-power"

services: host-programs python-tools ## test payments, live chains and World chat against real daemons and relays; TESTS picks some
	toolchain/services/run.sh $(TESTS)

fuzz: host-tools ## fuzz every parser of outside input
	toolchain/fuzz.sh $(FUZZ_SECONDS) $(TARGETS)

screenshots: host-tools ## draw every screen into docs/screenshots/
	cargo run --release --locked -p blackthorn --example screenshots -- docs/screenshots

sounds: python-tools ## synthesise the music and the sound effects
	python -m toolchain.synth

clean: ## delete what was built, and keep what was downloaded
	rm -rf target dist

# The stress tests run against the server as it is released.
ordeal-tool: host-programs
	cargo build --release --locked -p blackthorn-server

host-tools:
	@$(SETUP)/packages.sh build-essential pkg-config libsdl2-dev
	@$(SETUP)/rust.sh

python-tools:
	@$(SETUP)/python.sh

signing-tools:
	@$(SETUP)/packages.sh minisign

window-tools:
	@$(SETUP)/packages.sh xvfb x11-xkb-utils xdotool xclip openbox

guest-tools:
	@$(SETUP)/guest.sh
