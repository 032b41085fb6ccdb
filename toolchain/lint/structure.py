"""Checks the rules of ARCHITECTURE.md that the compiler cannot: imports, mode isolation and portability."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

from toolchain.lint.rust_imports import Module, Workspace

CRATES = {
    "protocol": "protocol/src",
    "game": "game/src",
    "content": "game/content/src",
    "server": "server/src",
    "blackthorn": "client-miyoo/src",
    "kernels": "client-miyoo/kernels/src",
    "stress": "tests/stress/src",
    "fuzz": "tests/fuzz/src",
}

# A file belongs to a mode if the mode's name is that of the file or of one of its folders.
# Each mode is listed with the other modes whose files may name it.
MODES = {
    "tower": set(),
    "arena": {"candy"},
    "candy": {"arena"},
}
# The files in which modes are registered.
REGISTRIES = {
    "protocol/src/message.rs",
    "protocol/src/registry.rs",
    "game/content/src/content.rs",
    "game/content/src/lib.rs",
    "game/content/src/tables/rulesets.rs",
    "game/src/mode/output.rs",
    "game/src/mode/setup.rs",
    "game/src/modes/registry.rs",
    "game/src/sim/registry.rs",
    "server/src/modes/registry.rs",
    "server/src/store/registry.rs",
    "server/src/tools/content/registry.rs",
    "server/src/tools/simulate/mod.rs",
    "client-miyoo/src/dev/registry.rs",
    "client-miyoo/src/modes/registry.rs",
    "client-miyoo/src/screens/id.rs",
}

# The parts of the client that may use the operating system, the server or the game's rules.
CLIENT = PurePosixPath("client-miyoo/src")
NATIVE_CLIENT = ("platform", "offline", "dev", "main.rs")
NATIVE_ONLY = re.compile(
    r"server::|game::|(tokio|rustix|libc|walkdir|getrandom)::"
    r"|std::(fs|thread|process|env|os|net::(Tcp|Udp|ToSocket)|time::(Instant|SystemTime))"
)


def import_cycles(workspace: Workspace) -> Iterator[str]:
    """Yields import cycles until none is left, dropping one import of each before it looks again."""
    imports = {file: dict(sources) for file, sources in workspace.imports.items()}
    for file, sources in imports.items():
        for other in [other for other in sources if other > file and file in imports[other]]:
            names = sorted(sources.pop(other)), sorted(imports[other].pop(file))
            yield f"{file} imports {names[0]} from {other}, which imports {names[1]} from it"
    while True:
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            del imports[cycle[0]][cycle[1]]
            yield f"{cycle[0]} is in a cycle of imports: {' -> '.join(map(str, cycle[1:]))}"
        else:
            return


def mode_leaks(workspace: Workspace) -> Iterator[str]:
    """Yields each file that names a mode, or imports from one, and is neither its own nor a registry."""
    for module in workspace.modules.values():
        if str(module.file) in REGISTRIES or module.file.parts[0] == "tests":
            continue
        for mode, friends in MODES.items():
            if not _belongs(module.file, {mode, *friends}) and (names := _mentions(workspace, module, mode)):
                yield f"{module.file} names the mode {mode}: {', '.join(sorted(names))}"


def _belongs(file: PurePosixPath, modes: set[str]) -> bool:
    return not modes.isdisjoint(file.with_suffix("").parts)


def _mentions(workspace: Workspace, module: Module, mode: str) -> set[str]:
    code = re.sub(r"\bmod \w+;", "", module.code)
    names = set(re.findall(rf"\w*{mode}\w*", code, re.IGNORECASE))
    for file, imported in workspace.imports[module.file].items():
        if _belongs(file, {mode}):
            names |= imported
    return names


def native_imports(workspace: Workspace) -> Iterator[str]:
    """Yields each portable client file that uses the server, the rules or the operating system."""
    for module in workspace.modules.values():
        if not module.file.is_relative_to(CLIENT) or _is_native(module.file):
            continue
        paths = {"::".join(path) for path in workspace.paths_used_by(module)}
        found = {path for path in paths if NATIVE_ONLY.match(path)}
        found |= {str(file) for file in workspace.imports[module.file] if _is_native(file)}
        if found:
            yield f"{module.file} must be portable, but uses {', '.join(sorted(found))}"


def _is_native(file: PurePosixPath) -> bool:
    return any(file.is_relative_to(CLIENT / part) for part in NATIVE_CLIENT)


def main() -> None:
    files = [file for folder in CRATES.values() for file in sorted(Path(folder).rglob("*.rs"))]
    workspace = Workspace(CRATES, {str(file): file.read_text() for file in files})
    faults = [*import_cycles(workspace), *mode_leaks(workspace), *native_imports(workspace)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(workspace.modules)} Rust files keep to the architecture")


if __name__ == "__main__":
    main()
