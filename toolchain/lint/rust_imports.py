"""Works out which Rust source file imports which, from the text alone.

An import is a `use` line or a path in the code. It counts against the file that defines the item, so a
re-export is followed to its source. Tests are left out.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

# A crate's name, then the modules, and perhaps an item.
ItemPath = tuple[str, ...]

_COMMENT_OR_LITERAL = re.compile(r'//[^\n]*|r#".*?"#|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])\'', re.DOTALL)
_TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{\n.*?^\}", re.DOTALL | re.MULTILINE)
_USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([^;]+);")
_DEFINITION = re.compile(r"^(?:pub\S* )?(?:struct|enum|fn|const|type|trait) (\w+)", re.MULTILINE)
_PATH = re.compile(r"(?<![\w:])[a-z_]+(?:::\w+)+")


@dataclass
class Module:
    """One source file."""

    file: PurePosixPath
    path: ItemPath
    # The code outside `use` lines, without comments, literals and tests.
    code: str = ""
    defines: set[str] = field(default_factory=set)
    # What each name brought in by a `use` line stands for, as written.
    names: dict[str, ItemPath] = field(default_factory=dict)
    globs: list[ItemPath] = field(default_factory=list)
    # The names that are only passed on by `pub use`.
    reexports: set[str] = field(default_factory=set)


class Workspace:
    """The modules of some crates, given each crate's name and `src` folder, and the text of each file."""

    def __init__(self, crates: Mapping[str, str], sources: Mapping[str, str]) -> None:
        self.modules: dict[ItemPath, Module] = {}
        for crate, folder in crates.items():
            for name, text in sources.items():
                file = PurePosixPath(name)
                if (
                    file.is_relative_to(folder)
                    and "tests" not in file.relative_to(folder).with_suffix("").parts
                ):
                    parts = file.relative_to(folder).with_suffix("").parts
                    path = (crate, *(part for part in parts if part not in ("lib", "mod")))
                    self.modules[path] = _parse(file, path, text)
        # For each file, the other files that it imports from, each with the names imported.
        self.imports = {module.file: self._imports_of(module) for module in self.modules.values()}

    def paths_used_by(self, module: Module) -> Iterator[ItemPath]:
        """Yields the full path of everything that `module` uses, from any crate."""
        words = set(re.findall(r"\w+", module.code))
        for name, path in module.names.items():
            if name not in module.reexports or name in words:
                yield self._resolve(module, path)
        for written in _PATH.findall(module.code):
            yield self._resolve(module, tuple(written.split("::")))
        for glob in module.globs:
            source, _ = self._owner(self._resolve(module, glob[:-1]))
            if source:
                yield from ((*source.path, name) for name in source.defines & words)

    def _imports_of(self, module: Module) -> dict[PurePosixPath, set[str]]:
        files: dict[PurePosixPath, set[str]] = {}
        for path in self.paths_used_by(module):
            owner, rest = self._owner(path)
            if owner and rest and owner is not module:
                files.setdefault(owner.file, set()).add(rest[0])
        return files

    def _owner(self, path: ItemPath) -> tuple[Module | None, ItemPath]:
        """Splits `path` into the innermost module that it passes through, and the remainder."""
        for length in range(len(path), 0, -1):
            if path[:length] in self.modules:
                return self.modules[path[:length]], path[length:]
        return None, path

    def _resolve(self, module: Module, path: ItemPath) -> ItemPath:
        """Turns a path as written in `module` into the path where the item is defined."""
        head, rest = path[0], path[1:]
        if head == "crate":
            path = (module.path[0], *rest)
        elif head == "self":
            path = (*module.path, *rest)
        elif head == "super":
            levels = path.count("super")
            path = (*module.path[:-levels], *path[levels:])
        elif (*module.path, head) in self.modules:
            path = (*module.path, *path)
        elif head in module.names and module.names[head][0] != head:
            path = (*self._resolve(module, module.names[head]), *rest)

        owner, rest = self._owner(path)
        if not owner or not rest:
            return path
        if rest[0] in owner.names:
            return self._resolve(owner, (*owner.names[rest[0]], *rest[1:]))
        for glob in owner.globs:
            source, _ = self._owner(self._resolve(owner, glob[:-1]))
            if source and rest[0] in source.defines:
                return (*source.path, *rest)
        return path


def _parse(file: PurePosixPath, path: ItemPath, text: str) -> Module:
    module = Module(file, path)
    text = _COMMENT_OR_LITERAL.sub("", _TEST_MODULE.sub("", text))
    for visibility, tree in _USE.findall(text):
        for name, target in _flatten(iter(re.findall(r"\w+|[{},*]", tree)), ()):
            if name == "*":
                module.globs.append(target)
            else:
                module.names[name] = target
                if visibility:
                    module.reexports.add(name)
    module.code = _USE.sub("", text)
    module.defines = set(_DEFINITION.findall(module.code))
    return module


def _flatten(tokens: Iterator[str], prefix: ItemPath) -> Iterator[tuple[str, ItemPath]]:
    """Yields each name that a `use` tree brings in, with its path. Stops after the tree's closing brace."""
    path, alias = prefix, None
    is_open = False
    for token in tokens:
        if token == "{":
            yield from _flatten(tokens, path)
            is_open = False
        elif token in ",}":
            if is_open:
                yield alias or path[-1], path
            if token == "}":
                return
            path, alias, is_open = prefix, None, False
        elif token == "as":
            alias = next(tokens)
        else:
            is_open = True
            if token != "self" or not path:
                path = (*path, token)
    if is_open:
        yield alias or path[-1], path
