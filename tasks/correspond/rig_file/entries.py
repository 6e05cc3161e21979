"""Values of a YAML file that know their place in it, so that a refusal can name it."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass

import yaml

from tasks.model.errors import InputError


@dataclass(frozen=True)
class Entry:
    """Only the syntax tree is read: no tag builds an object, and `no` or `010` is not reinterpreted."""

    node: yaml.Node
    file: str
    place: str = ""

    @staticmethod
    def parse(text: str, file: str) -> "Entry":
        try:
            node = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            marks = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
            raise InputError(
                f"{file}, line {' to '.join(map(str, marks))}: it is not valid YAML ({error.problem}). "
                "Check the brackets, and indent with spaces."
            ) from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{file}: it is not valid YAML. Save it as UTF-8 text.") from None
        if node is None:
            raise InputError(f"{file}: it holds no rig. Write one with flows.rig.")
        return Entry(node, file)

    def require(self, condition: object, cause: str) -> None:
        if not condition:
            place = f"{self.place}: " if self.place else ""
            raise InputError(f"{self.file}, line {self.node.start_mark.line + 1}: {place}{cause}.")

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def _is_blank(self) -> bool:
        return self.node.tag.endswith(":null")

    def items(self) -> list["Entry"]:
        if self._is_blank:
            return []
        self.require(self.is_list, "it must be a list, such as [a, b]")
        return [Entry(node, self.file, self.place) for node in self.node.value]

    def pairs(self) -> list[tuple["Entry", "Entry"]]:
        if self._is_blank:
            return []
        self.require(isinstance(self.node, yaml.MappingNode), "it must hold entries of the form key: value")
        found: dict[str, tuple[Entry, Entry]] = {}
        for key_node, node in self.node.value:
            key = Entry(key_node, self.file, self.place)
            name = key.text()
            key.require(name not in found, f"{name!r} is given twice. Rename or delete one")
            found[name] = key, Entry(node, self.file, f"{self.place}.{name}" if self.place else name)
        return list(found.values())

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, "Entry"]:
        known, pairs = [*required, *optional], self.pairs()
        for key, _ in pairs:
            close = difflib.get_close_matches(key.text(), known, 1)
            advice = f"Write {close[0]}" if close else f"The keys here are {', '.join(known)}"
            key.require(key.text() in known, f"there is no key {key.text()!r}. {advice}")
        found = {key.text(): value for key, value in pairs}
        for name in required:
            self.require(name in found, f"{name} is missing")
        return found

    def text(self) -> str:
        self.require(isinstance(self.node, yaml.ScalarNode), "it must be a single value")
        return str(self.node.value)[:60]

    def whole(self) -> int:
        self.require(re.fullmatch("-?[0-9]+", self.text()), f"{self.text()!r} is not a whole number")
        return int(self.text())

    def number(self) -> float:
        is_number = re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", self.text())
        self.require(is_number, f"{self.text()!r} is not a number such as 0.25")
        return float(self.text())
