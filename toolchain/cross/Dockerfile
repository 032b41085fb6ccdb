# The image for `make dist BUILDER=cross`. The stock images' glibc is newer than the handheld's, so this one links
# with zig, as the default builder does. `cross` mounts the host's Rust into it.
FROM debian:12-slim

WORKDIR /opt/blackthorn
COPY setup/common.sh setup/packages.sh setup/python.sh setup/requirements.txt toolchain/setup/
RUN toolchain/setup/packages.sh build-essential && toolchain/setup/python.sh \
    && rm -rf /root/.cache /var/lib/apt/lists/*
COPY cross/cc.sh toolchain/cross/

# The build runs as the host's user, who has no home here to keep zig's cache in.
ENV PATH=/opt/blackthorn/.tools/venv/bin:$PATH \
    XDG_CACHE_HOME=/target/cache
