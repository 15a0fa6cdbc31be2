"""The importer as readers of the former interface see it."""

from collections.abc import Mapping
from typing import Any

from sitegen.importing.options import Options
from sitegen.importing.readers import REPLACE as REPLACE
from sitegen.importing.readers import Destination, Match
from sitegen.importing.readers import is_same_file as is_same_file
from sitegen.importing.report import ImportReport
from sitegen.snapshot.editor import Editor


class Importer:
    def __init__(self, editor: Editor, into: Destination | None = None, replace: bool = False, **_: object) -> None:
        into = into or Destination(editor, ImportReport(), Options(replace=replace))
        self.editor, self.report, self.put_row = editor, into.report, into.put_row
        self.replace, self.only_scoring = into.options.replace, into.options.only_scoring
        self.buried_below, self._into = into.options.buried_below, into

    def put_each(self, method: str, claims: Mapping[str, list[Any]], values: Any, same: Any) -> list[str]:
        matches = {name: [Match(one.record, one.placed) for one in some] for name, some in claims.items()}
        return self._into.put_each(method, matches, values, same)
