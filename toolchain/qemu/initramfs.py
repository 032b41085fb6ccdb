"""Builds the guest's root file system from the Debian packages that toolchain/setup/guest.sh unpacked."""

import lzma
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

DEBIAN = Path(".tools/guest")

DRIVERS = [
    "virtio_pci",
    "virtio_console",
    "virtio_gpu",
    "virtio_input",
    "evdev",
    "virtio_net",
    "virtio_blk",
    "vfat",
    "nls_cp437",
    "nls_ascii",
    "xhci_pci",
    "snd_usb_audio",
]
# The libraries that every firmware provides. A binary that needs any other fails here, as it would there.
LIBRARIES = [
    "ld-linux-armhf.so.3",
    "libc.so.6",
    "libdl.so.2",
    "libgcc_s.so.1",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
]


def kernel() -> Path:
    return _find("boot/vmlinuz-*")


def build(extra_files: Mapping[str, bytes], has_alsa: bool) -> bytes:
    files = {
        "init": Path(__file__).with_name("init").read_bytes(),
        "bin/busybox": _find("**/bin/busybox").read_bytes(),
        # ALSA's default device looks this group up, and does not open without it.
        "etc/group": b"root:x:0:\naudio:x:29:\n",
    }
    for name in [*LIBRARIES, "libasound.so.2"] if has_alsa else LIBRARIES:
        files[f"lib/{name}"] = _find(f"**/arm-linux-gnueabihf/{name}").read_bytes()
    for path in DEBIAN.glob("usr/share/alsa/**/*.conf"):
        files[str(path.relative_to(DEBIAN))] = path.read_bytes()
    for position, (name, module) in enumerate(_modules().items()):
        files[f"modules/{position:02}-{name}.ko"] = module
    files |= {name.lstrip("/"): content for name, content in extra_files.items()}
    return b"".join(_cpio(files, empty_folders={"dev", "mnt", "proc", "sys", "tmp"}))


def _find(pattern: str) -> Path:
    return next(DEBIAN.glob(pattern))


def _modules() -> dict[str, bytes]:
    """Returns the drivers and the modules that they depend on, in load order."""
    paths = {path.name.split(".")[0].replace("-", "_"): path for path in DEBIAN.rglob("*.ko*")}
    ordered: dict[str, bytes] = {}

    def visit(name: str) -> None:
        # A driver with no file is built into the kernel.
        if name in ordered or name not in paths:
            return
        module = paths[name].read_bytes()
        if paths[name].suffix == ".xz":
            module = lzma.decompress(module)
        for dependencies in re.findall(rb"\0depends=([^\0]+)", module):
            for dependency in dependencies.decode().replace("-", "_").split(","):
                visit(dependency)
        ordered[name] = module

    for driver in DRIVERS:
        visit(driver)
    return ordered


def _cpio(files: Mapping[str, bytes], empty_folders: set[str]) -> Iterator[bytes]:
    """Yields an archive in the kernel's "newc" format. Every file is executable, as on a FAT32 card."""
    folders = empty_folders | {str(folder) for name in files for folder in PurePosixPath(name).parents}
    for name in sorted(folders):
        yield _cpio_entry(name, stat.S_IFDIR | 0o755)
    for name, content in files.items():
        yield _cpio_entry(name, stat.S_IFREG | 0o755, content)
    yield _cpio_entry("TRAILER!!!", 0)


def _cpio_entry(name: str, mode: int, content: bytes = b"") -> bytes:
    def padded(data: bytes) -> bytes:
        return data + bytes(-len(data) % 4)

    path = name.encode() + b"\0"
    # Inode, mode, owner, group, links, time, size, four device numbers, the name's size, checksum.
    fields = (0, mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(path), 0)
    return padded(b"070701" + b"%08x" * len(fields) % fields + path) + padded(content)
