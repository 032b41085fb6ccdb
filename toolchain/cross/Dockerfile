# The image for `make dist BUILDER=cross`. The stock images' glibc and libasound do not match the handheld's,
# so this one links as the default builder does. `cross` mounts the host's Rust into it.
FROM debian:12-slim

WORKDIR /opt/blackthorn
COPY setup toolchain/setup
COPY cross toolchain/cross
RUN toolchain/setup/zig.sh && rm -rf .tools/cache /var/lib/apt/lists/*

# The build runs as the host's user, who has no home here to keep zig's cache in.
ENV PATH=/opt/blackthorn/.tools/venv/bin:$PATH \
    PKG_CONFIG_LIBDIR=/opt/blackthorn/.tools/alsa \
    XDG_CACHE_HOME=/target/cache
