import csv
import gzip
import io
import random
import tracemalloc

import pytest

from sitegen.common import limits, tables
from sitegen.common.errors import refuse
from sitegen.common.files import gunzipped


@pytest.mark.parametrize("seed", range(60))
def test_any_table_reads_as_with_the_csv_module_wherever_its_blocks_end(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(tables, "BATCH_CHARACTERS", rng.choice([1, 10, 40, 1000]))
    separator, cells = rng.choice("\t,;"), ["a", "1.5", " x", "é"] * 9 + ["", " ", 'say "so"', "two\nlines"]
    rows = [rng.choices(cells, k=rng.choice([3] * 12 + [2, 0])) for _ in range(30)]
    text, expected = io.StringIO(newline=""), []
    writer = csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\n", "\r\n"]))
    writer.writerow("ijk")
    for row in rows:
        if "".join(row).strip():
            expected.append((text.getvalue().count("\n") + 1, *row, *[""] * (3 - len(row))))
        writer.writerow(row)
    batches = tables.parse_table(io.StringIO(text.getvalue()), "t", "ijk", refuse)
    assert [row for one in batches for row in zip(one.lines, *one.columns.values(), strict=True)] == expected


def test_a_long_and_a_short_row_do_not_make_two_right_ones():
    problems = []
    (rows,) = tables.parse_table(io.StringIO("i,j\n1,2,3\n4\n"), "t", "ij", problems.append)
    assert [problem.line for problem in problems] == [2] and rows.columns == {"i": ["4"], "j": [""]}


def test_unpacking_reserves_only_what_it_needs_and_stops_at_the_limit(monkeypatch):
    packed = gzip.compress(b"x" * 1000)
    tracemalloc.start()
    try:
        assert gunzipped(packed) == b"x" * 1000 and tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(limits, "FILE_SIZE", 999)
    with pytest.raises(ValueError, match="larger than the limit"):
        gunzipped(packed)
