"""Tests that each structure rule reports what it should, and nothing else."""

import unittest
from collections.abc import Callable, Iterator

from toolchain.lint.rust_imports import Workspace
from toolchain.lint.structure import CRATES, import_cycles, mode_leaks, native_imports


def check(rule: Callable[[Workspace], Iterator[str]], folder: str, **files: str) -> list[str]:
    """Applies `rule` to some files in `folder`. A double underscore in a file's name stands for a slash."""
    sources = {f"{folder}/{name.replace('__', '/')}.rs": text for name, text in {"lib": "", **files}.items()}
    return list(rule(Workspace(CRATES, sources)))


class CycleTest(unittest.TestCase):
    def cycles(self, **files: str) -> int:
        return len(check(import_cycles, "game/src", **files))

    def test_two_files_that_import_each_other(self) -> None:
        self.assertEqual(self.cycles(a="use crate::b::{self, B};", b="fn f() { crate::a::g() }"), 1)

    def test_a_longer_cycle(self) -> None:
        self.assertEqual(self.cycles(a="use crate::b::B;", b="use crate::c::C;", c="use super::a::A;"), 1)

    def test_a_reexport_counts_against_the_defining_file(self) -> None:
        files = {"m__mod": "mod a;\npub use self::a::A;", "m__a": "use crate::b::B;"}
        self.assertEqual(self.cycles(**files, b=""), 0)
        self.assertEqual(self.cycles(**files, b="use crate::m::A;"), 1)

    def test_a_glob_imports_the_names_that_are_used(self) -> None:
        a = "use crate::b::B;\npub struct A;"
        self.assertEqual(self.cycles(a=a, b="use crate::a::*;\npub struct B(A);"), 1)

    def test_comments_strings_and_tests_import_nothing(self) -> None:
        b = '// crate::a::A\nconst S: &str = "crate::a::A";\n'
        b += "#[cfg(test)]\nmod tests {\n    use crate::a::A;\n}\n"
        self.assertEqual(self.cycles(a="use crate::b::B;", b=b), 0)


class ModeTest(unittest.TestCase):
    def leaks(self, **files: str) -> int:
        return len(check(mode_leaks, "server/src", modes__tower__squad="pub struct Squad;", **files))

    def test_a_name_or_an_import_outside_the_mode(self) -> None:
        self.assertEqual(self.leaks(session="fn in_tower() {}"), 1)
        self.assertEqual(self.leaks(session="use crate::modes::tower::squad::Squad;"), 1)

    def test_a_registry_and_the_mode_itself_may_name_it(self) -> None:
        line = "use crate::modes::tower::squad::Squad;"
        self.assertEqual(self.leaks(modes__registry=line, store__tower=line), 0)


class PortabilityTest(unittest.TestCase):
    def faults(self, **files: str) -> int:
        return len(check(native_imports, "client-miyoo/src", **files))

    def test_only_the_native_folders_may_use_the_system(self) -> None:
        for line in ("use std::{fmt, fs};", "use std::time::Instant;", "fn f() { server::start() }"):
            self.assertEqual(self.faults(app=line), 1, line)
            self.assertEqual(self.faults(platform__disk=line), 0, line)

    def test_portable_code_may_not_import_native_code(self) -> None:
        self.assertEqual(self.faults(app="use crate::platform::disk::Disk;", platform__disk=""), 1)
