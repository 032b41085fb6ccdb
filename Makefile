# Every target installs what it lacks: system packages through apt, everything else into .tools/.

# What cross-compiles: zig, or cross, which needs Docker or Podman.
BUILDER ?= zig
# The cases that `make smoke` runs.
CASES ?= determinism kernels bench online offline
# For how long `make fuzz` runs each of which targets; all by default.
FUZZ_SECONDS ?= 300
TARGETS ?=

SHELL := bash
MAKEFLAGS += --no-print-directory
# Two apt-gets cannot run at once, and cargo uses every core by itself.
.NOTPARALLEL:

export PATH := $(CURDIR)/.tools/venv/bin:$(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)
export CARGO_TARGET_DIR := $(CURDIR)/target

SETUP := toolchain/setup
ORDEAL := target/debug/ordeal
# What was compiled in a container is kept apart from what was compiled on the host.
CROSS_DIR := target$(if $(filter cross,$(BUILDER)),/cross)
CROSS_BUILD := BUILDER=$(BUILDER) CARGO_TARGET_DIR='$(CURDIR)/$(CROSS_DIR)' toolchain/cross/build.sh

TRIPLE_x86_64 := x86_64-unknown-linux-gnu
TRIPLE_aarch64 := aarch64-unknown-linux-gnu
TRIPLE_armv7 := armv7-unknown-linux-gnueabihf
ARMV7_OUT := $(CROSS_DIR)/$(TRIPLE_armv7)/release
SERVERS := server-x86_64 server-aarch64 server-armv7

SHELL_SCRIPTS := .ci/run toolchain/qemu/init $(wildcard toolchain/*.sh toolchain/*/*.sh toolchain/*/*.port)

.PHONY: help run test test-window lint dist onion $(SERVERS) smoke bandwidth bench screenshots sounds clean
.PHONY: ordeals faults capacity soak fuzz ordeal-tool
.PHONY: host-programs test-programs guest-programs host-tools python-tools window-tools guest-tools

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

run: host-tools ## play in a window; ARGS are passed to the game
	cargo build --release --locked -p blackthorn
	@toolchain/run.sh $(ARGS)

test: host-tools python-tools ## run every host test
	cargo test --workspace --locked
	python -m unittest --quiet toolchain.package.test_onion
	$(MAKE) test-window

test-window: test-programs python-tools window-tools ## press real keys in the real window, on a virtual X display
	python -m unittest --quiet toolchain.desktop.test_window

# The second clippy run is the handheld's configuration. It differs from the first in the client alone, and reuses the rest.
lint: host-tools python-tools ## check the Rust and its docs, the Python, the shell scripts and the generated sounds
	@$(SETUP)/rust.sh rustfmt clippy
	@$(SETUP)/packages.sh shellcheck
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked --all-features -- --deny warnings
	cargo clippy --workspace --all-targets --locked --no-default-features --features blackthorn-fuzz/libfuzzer \
		-- --deny warnings
	RUSTDOCFLAGS='--deny warnings' cargo doc --workspace --no-deps --locked --all-features
	ruff check
	ruff format --check
	mypy
	shellcheck --external-sources --source-path=toolchain/setup --source-path=toolchain $(SHELL_SCRIPTS)
	python -m unittest --quiet toolchain.synth.test_synth
	python -m toolchain.synth --check

dist: onion $(SERVERS) ## build the Onion zip and the server tarballs into dist/

onion: host-tools python-tools ## build the Onion zip alone
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn --no-default-features
	python -m toolchain.package.onion $(ARMV7_OUT)/blackthorn dist/blackthorn-onion.zip

$(SERVERS): server-%: host-tools python-tools
	$(CROSS_BUILD) $(TRIPLE_$*) -p blackthorn-server
	python -m toolchain.package.server $(CROSS_DIR)/$(TRIPLE_$*)/release/blackthorn-server dist/blackthorn-$@.tar.gz

smoke: guest-programs guest-tools host-programs ## play the zip on the QEMU handheld; CASES picks some of the cases
	python -m toolchain.qemu.smoke --armv7-build $(ARMV7_OUT) $(CASES)

# Here and below, programs are selected as `make test` or `make onion` selects them, so that nothing is compiled twice.
host-programs: host-tools
	cargo build --workspace --locked --bins --examples

test-programs: host-tools
	cargo test --workspace --locked --no-run

guest-programs: onion
ifneq ($(filter determinism,$(CASES)),)
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn -p blackthorn-determinism --no-default-features
endif
ifneq ($(filter kernels,$(CASES)),)
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn-kernels --tests
endif
ifneq ($(filter baseline,$(CASES)),)
	@$(SETUP)/guest.sh sdl
	$(CROSS_BUILD) $(TRIPLE_armv7) -p blackthorn-bench-sdl2
endif

bandwidth: host-tools ## count the bytes of an eight-player fight
	cargo build --workspace --locked --example bandwidth
	target/debug/examples/bandwidth

capacity: ordeal-tool ## measure the server on one core, under 100 and 1,000 players and under siege
	$(ORDEAL) siege
	$(ORDEAL) capacity

bench: bandwidth ## both, and measure instructions and memory on the QEMU handheld
	$(MAKE) smoke CASES="bench baseline memory"
	$(MAKE) capacity

faults: ordeal-tool ## the long fault simulation; ARGS such as "--seed 7 --seeds 1" repeat a failure
	$(ORDEAL) faults $(ARGS)

soak: ordeal-tool ## an hour under load, watched for growth
	$(ORDEAL) soak $(ARGS)

ordeals: faults server-aarch64 server-armv7 ## that simulation, kills, a full disk, a lock, a backup, ARM servers and power cuts
	toolchain/ordeals.sh
	$(MAKE) smoke CASES=power

fuzz: host-tools ## fuzz all that is read from outside
	toolchain/fuzz.sh $(FUZZ_SECONDS) $(TARGETS)

screenshots: host-tools ## draw every screen into docs/screenshots/
	cargo run --release --locked -p blackthorn --example screenshots -- docs/screenshots

sounds: python-tools ## synthesise the music and the sound effects
	python -m toolchain.synth

clean: ## delete what was built, and keep what was downloaded
	rm -rf target dist

# The ordeals are built as the tests are, and the server as it is released.
ordeal-tool: host-tools
	cargo build --release --locked -p blackthorn-server
	cargo build --workspace --locked --bin ordeal

host-tools:
	@$(SETUP)/packages.sh build-essential pkg-config libsdl2-dev libasound2-dev
	@$(SETUP)/rust.sh

python-tools:
	@$(SETUP)/python.sh

window-tools:
	@$(SETUP)/packages.sh xvfb x11-xkb-utils xdotool xclip openbox

guest-tools:
	@$(SETUP)/guest.sh
