"""Reads an ELF file's dynamic linking information: needed libraries, imports, exports and versions."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Self, TypeVar

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection, GNUVerSymSection
from elftools.elf.sections import Section, Symbol, SymbolTableSection

S = TypeVar("S", bound=Section)


class Elf:
    def __init__(self, content: bytes) -> None:
        self._file = ELFFile(io.BytesIO(content))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.read_bytes())

    def machine(self) -> str:
        return self._file.get_machine_arch()

    def code(self) -> bytes:
        return self._section(".text", Section).data()

    def libraries(self) -> set[str]:
        names = self._section(".dynstr", Section).data()
        starts = (tag["d_val"] for tag in self._section(".dynamic", DynamicSection).iter_tags("DT_NEEDED"))
        return {names[start : names.index(0, start)].decode() for start in starts}

    def imports(self) -> dict[str, str | None]:
        """Returns each symbol that a library must supply, with its required version."""
        needs = self._section(".gnu.version_r", GNUVerNeedSection).iter_versions()
        versions = {version["vna_other"]: version.name for _, listed in needs for version in listed}
        return {
            symbol.name: versions.get(index)
            for symbol, index in self._symbols()
            if symbol.name and symbol["st_shndx"] == "SHN_UNDEF"
        }

    def exported_functions(self) -> list[str]:
        return [
            symbol.name
            for symbol, _ in self._symbols()
            if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_shndx"] != "SHN_UNDEF"
        ]

    def _symbols(self) -> Iterator[tuple[Symbol, int | str]]:
        """Returns the dynamic symbols, each with the index of its version."""
        symbols = self._section(".dynsym", SymbolTableSection).iter_symbols()
        versions = self._section(".gnu.version", GNUVerSymSection).iter_symbols()
        return zip(symbols, (version["ndx"] for version in versions), strict=True)

    def _section(self, name: str, kind: type[S]) -> S:
        section = self._file.get_section_by_name(name)
        if not isinstance(section, kind):
            raise ValueError(f"no {name} section: is the file dynamically linked?")
        return section
