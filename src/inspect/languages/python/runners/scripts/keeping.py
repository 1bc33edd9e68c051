"""Follows one keeper as it runs, to learn which of its work outlives the test that did it."""

from __future__ import annotations

from inspect import getattr_static
from sys import getrefcount
from types import FrameType
from typing import Any, Set, Tuple
from weakref import ref

from calls import address_of
from keepers import Keeper

Uses = Set[Tuple[Any, ...]]

ON_IMPORT = 0  # in the place of a test's number
MOST_HOLDERS = 32  # that are looked at in one test


class Sightings:
    """The test in which each object was first seen, by the object's address."""

    def __init__(self) -> None:
        self.first: dict[int, tuple[Any, int]] = {}
        self.pinned: dict[int, object] = {}  # so that no other object takes its address

    def first_test(self, holder: object, test: int) -> int:
        address = address_of(holder)
        reference, first = self.first.get(address, (None, test))
        if address in self.pinned or (reference and reference() is holder):
            return first
        is_weak = type(holder).__weakrefoffset__
        self.first[address] = ref(holder) if is_weak else None, test
        if not is_weak:
            self.pinned[address] = holder
        return test

    def let_go(self) -> None:
        """Of those that nothing else holds, once a test has ended."""
        for address in [at for at in self.pinned if getrefcount(self.pinned[at]) <= 2]:
            del self.pinned[address]


class Keeping:
    def __init__(self, keeper: Keeper, sightings: Sightings) -> None:
        self.keeper, self.sightings = keeper, sightings
        self.always_shares = keeper.lasting
        self.has_stored = not keeper.stores
        self.serves_late_import = False
        self.work: dict[int, Uses] = {}  # by test
        self.sharers: set[int] = set()  # the tests that stored in an object that another one sees
        self.crowded: set[int] = set()  # and those that had too many objects to tell
        self.seen: set[int] = set()
        self.test = -1

    def work_of(self, frame: FrameType, test: int) -> Uses:
        """Where this call's work goes."""
        if test != self.test:
            self.test, self.seen = test, set()
        if not self.always_shares and test not in self.crowded:
            variables = frame.f_locals
            for name, *members in self.keeper.holders:
                self.notice(variables.get(name), members, test)
        return self.work.setdefault(test, set())

    def notice(self, holder: object, members: list[str], test: int) -> None:
        """An object is shared if a class holds it, or once it is seen in two tests."""
        if (key := hash((address_of(holder), *members))) in self.seen:
            return
        self.seen.add(key)
        if len(self.seen) > MOST_HOLDERS * len(self.keeper.holders):
            self.crowded.add(test)
        for member in [*members, ""]:
            kind = type(holder)
            if kind.__module__ != "builtins" or kind is type:
                first = self.sightings.first_test(holder, test)
                self.sharers.update((first, test) if first != test else ())
            holder = member and getattr_static(holder, member[1:], None)
            if type(holder) in (dict, list, set):
                self.always_shares |= holder is getattr_static(kind, member[1:], None)

    def shared_work(self) -> tuple[list[Uses], list[Uses]]:
        """What a statement that runs on import may come to use, and what only a test may."""
        tests = set(self.work) if self.always_shares else self.sharers
        tests = (tests | self.crowded if tests else tests) & set(self.work)
        early = tests if self.serves_late_import else tests & {ON_IMPORT}
        return [self.work[test] for test in early], [self.work[test] for test in tests - early]
