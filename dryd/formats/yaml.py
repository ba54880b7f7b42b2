"""Reads YAML with every scalar as text, so that `1:10` is not 70 and `off` is not false.

No message repeats a value from the file, since a config holds secrets.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from dryd.errors import BadInput
from dryd.formats.yaml_messages import explain, explain_syntax, name_key

MOST_BYTES = 1_000_000
MOST_DEPTH = 32  # a recipe's ten nested repeats take two levels each
MOST_VALUES = 1_000_000  # with aliases written out
_NUMBERED = re.compile(r" +#\d")  # as in "Tray #2"

KeyPath: TypeAlias = tuple[str | int, ...]
ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass(frozen=True)
class Document:
    data: Any  # dicts, lists and text; an alias shares its anchor's object
    source: str
    lines: dict[int, dict[Any, int]]  # id of a dict or list -> key or index -> line

    def _follow(self, path: KeyPath) -> tuple[Any, int, str | None]:
        """The value, line and last key reached, passing over parts that are not in the file."""
        value, line, key = self.data, 1, None
        for part in path:
            if part in (lines := self.lines.get(id(value), {})):
                value, line = value[part], lines[part]
                key = part if isinstance(part, str) else key
        return value, line, key

    def line(self, at: KeyPath) -> int:
        return self._follow(at)[1]

    def error(self, at: KeyPath, message: str) -> BadInput:
        return _error(self.source, self.line(at), message)

    def validate(
        self,
        model: type[ModelT],
        at: KeyPath = (),
        *,
        others: Collection[str] = (),
        context: object = None,
    ) -> ModelT:
        """Read the mapping at a path. `others` are keys of it that the caller reads itself.

        A path that is not in the file counts as an empty mapping.
        """
        value = self.data
        for part in at:
            value = value[part] if part in self.lines.get(id(value), {}) else {}
        if isinstance(value, dict):
            value = {key: item for key, item in value.items() if key not in others}
        try:
            return model.model_validate(value, context=context)
        except ValidationError as invalid:
            # A misspelt key is also a missing one, and the spelling is what needs fixing.
            first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
            path = (*at, *first["loc"])
            key = self._follow(path)[2] if first["loc"] or first["type"] == "model_type" else None
            raise self.error(path, explain(first, model, key, others)) from None

    def plugin_options(self, model: type[ModelT], key: str) -> ModelT:
        """The options beside a plugin's `name` under this key. A bare name has none."""
        if isinstance(self.data[key], dict):
            return self.validate(model, (key,), others=("name",))
        return self.validate(model, (key, "options"))


def _error(source: str, line: int, message: str) -> BadInput:
    return BadInput(f"{source}, line {line}: {message}")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _too_large(source: str) -> BadInput:
    return BadInput(f"{source} is over the limit of 1 MB: is it the right file?")


class _Builder:
    """Turns parser events into values, and knows each value's size with aliases written out."""

    def __init__(self, events: Iterator[Any], text: str, source: str) -> None:
        self.events = events
        self.text = text
        self.source = source
        self.lines: dict[int, dict[Any, int]] = {}
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, height
        self.merged: list[Any] = []  # kept alive, so that no other value takes their ids
        self.values = 0
        self.deepest = 0

    def error(self, event: Any, message: str) -> BadInput:
        return _error(self.source, _line(event), message)

    def node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, "no & above defines this alias: quote text that starts *")
            value, size, height = self.anchors[event.anchor or ""]
            self.count(event, size, depth + height)
            return value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.error(event, "tags are not read: put quotes round text that starts with !")
        values_before, deepest_before, self.deepest = self.values, self.deepest, depth
        self.count(event, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            if self.is_cut_short(event):
                raise self.error(
                    event,
                    "# starts a comment, which would cut this text short: put quotes round it",
                )
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self.sequence(event, depth + 1)
        else:
            value = self.mapping(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - values_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def is_cut_short(self, event: Any) -> bool:
        is_plain_text = event.value[:1].isalpha() and not event.style
        return is_plain_text and _NUMBERED.match(self.text, event.end_mark.index) is not None

    def count(self, event: Any, size: int, depth: int) -> None:
        self.values += size
        self.deepest = max(self.deepest, depth)
        if depth > MOST_DEPTH:
            raise self.error(event, "this is nested too deeply: flatten it")
        if self.values > MOST_VALUES:
            raise self.error(event, f"aliases expand to over {MOST_VALUES:,} values: use fewer")

    def children(self, start: Any) -> Iterator[Any]:
        before = None
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            if start.flow_style and _split_at_comma(before, event):
                raise self.error(
                    event,
                    "inside [...] or {...} a comma separates items, even between digits: write a"
                    " decimal with a point (40.5), or put a space after a comma between items",
                )
            yield (before := event)

    def sequence(self, start: Any, depth: int) -> list[Any]:
        items: list[Any] = []
        lines = self.lines[id(items)] = {}
        for event in self.children(start):
            lines[len(items)] = _line(event)
            items.append(self.node(event, depth))
        return items

    def mapping(self, start: Any, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines = self.lines[id(items)] = {}
        children = self.children(start)
        for event in children:
            if not isinstance(event, yaml.ScalarEvent):
                raise self.error(event, "a key must be plain text, followed by a colon")
            if (key := event.value) in items:
                raise self.error(
                    event,
                    f"{name_key(key)} is repeated from line {lines[key]}: remove one, or start a"
                    " new item of a list with '- '",
                )
            lines[key] = _line(event)
            items[key] = self.node(next(children), depth)
            if key == "<<" and not isinstance(items[key], dict):
                raise self.error(event, "<< merges one mapping, as in <<: *name")
        if "<<" in items:
            del lines["<<"]
            merged = items.pop("<<")
            for key, line in self.lines[id(merged)].items():
                items.setdefault(key, merged[key])
                lines.setdefault(key, line)
            self.merged.append(merged)
        return items


def _split_at_comma(before: Any, after: Any) -> bool:
    return (
        type(before) is type(after)
        and hasattr(after, "value")
        and after.start_mark.index - before.end_mark.index == 1
        and not (before.style or after.style)
        and re.fullmatch(r"[+-]?[0-9]+", before.value) is not None
        and after.value[:1].isdigit()
    )


def parse(text: str, source: str) -> Document:
    """`source` names the text in messages. An empty text is an empty mapping."""
    if len(encoded := text.encode(errors="surrogatepass")) > MOST_BYTES:
        raise _too_large(source)
    events = yaml.parse(encoded, Loader=yaml.CBaseLoader)
    builder = _Builder(events, text.removeprefix("\ufeff"), source)
    data: Any = ""
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent) and (value := builder.node(event, 0)) != "":
                if data != "":
                    raise builder.error(event, "a second document starts here: remove the ---")
                data = value
    except yaml.MarkedYAMLError as error:
        raise _error(source, *explain_syntax(error, text)) from None
    except yaml.reader.ReaderError as error:
        line = encoded.count(b"\n", 0, error.position) + 1
        raise _error(source, line, "this is not plain text: save the file as UTF-8") from None
    return Document({} if data == "" else data, source, builder.lines)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise _too_large(str(path))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _error(str(path), line, "this is not UTF-8 text: save the file as UTF-8") from None


def read_yaml(path: Path, model: type[ModelT]) -> ModelT:
    return parse(read_text(path), str(path)).validate(model)
