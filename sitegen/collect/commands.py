"""Predictors that are local commands. These functions run on the workers."""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from sitegen.collect.alignment import Protocol
from sitegen.collect.alignment.programs import time_limit
from sitegen.collect.answers import Outcome, as_fasta, read_answers
from sitegen.collect.settings import Predictor
from sitegen.common.errors import SitegenError
from sitegen.common.process import Failed, last_words, run_program

_PLACEHOLDER = re.compile(r"\{(fasta|sequence|output|profile|alignment)\}")

Outcomes = dict[tuple[str, str], Outcome]  # by method and sequence


class Job(NamedTuple):
    """A batch of sequences for one method, or one sequence for the variants of an alignment grid."""

    predictor: Predictor
    folder: Path
    sequences: Sequence[str]
    protocols: Mapping[str, Protocol | None]  # by method


def run_job(job: Job) -> Outcomes:
    outcomes: Outcomes = {}
    by_family: dict[tuple[Path, Path], Outcome] = {}  # variants often arrive at the same family
    for method, protocol in job.protocols.items():
        if protocol is None:
            outcomes |= {(method, sequence): outcome for sequence, outcome in _batch(job, job.sequences).items()}
            continue
        (sequence,) = job.sequences
        try:
            with time_limit(job.predictor.search_timeout):
                family = protocol.family(sequence)
        except (Failed, SitegenError) as error:
            outcomes[method, sequence] = error if isinstance(error, Failed) else Failed("crash", str(error))
            continue
        if (files := (family.profile, family.alignment)) not in by_family:
            by_family[files] = _run(job, [sequence], {"profile": family.profile, "alignment": family.alignment})[0]
        outcome = by_family[files]
        if not isinstance(outcome, Failed):
            outcome = msgspec.structs.replace(outcome, cells=outcome.cells | {"family_size": str(family.size)})
        outcomes[method, sequence] = outcome
    return outcomes


def lost_job(job: Job) -> Outcomes:
    failure = Failed("crash", "The worker that ran it died, perhaps for lack of memory.")
    return {(method, sequence): failure for method in job.protocols for sequence in job.sequences}


def _batch(job: Job, sequences: Sequence[str]) -> dict[str, Outcome]:
    """What fails in a batch is run again in halves, so that one bad sequence costs only its own prediction."""
    outcomes = dict(zip(sequences, _run(job, sequences, {}), strict=True))
    failed = [sequence for sequence, outcome in outcomes.items() if isinstance(outcome, Failed)]
    if len(sequences) > 1:
        for half in filter(None, (failed[: len(failed) // 2], failed[len(failed) // 2 :])):
            outcomes |= _batch(job, half)
    return outcomes


def _run(job: Job, sequences: Sequence[str], family: Mapping[str, Path]) -> list[Outcome]:
    command = job.predictor.command
    with tempfile.TemporaryDirectory(prefix="sitegen-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        fasta, outputs = scratch / "query.fasta", scratch / "outputs"
        fasta.write_text(as_fasta(sequences), "ascii")
        outputs.mkdir()
        values = {"fasta": fasta, "sequence": sequences[0], "output": outputs / "prediction"}
        # Copies, since programs write beside their input.
        values |= {key: shutil.copyfile(path, scratch / f"{key}{path.suffix}") for key, path in family.items()}
        words = [_PLACEHOLDER.sub(lambda match: str(values[match[1]]), word) for word in command]
        try:
            stdout = run_program(words, cwd=job.folder, scratch=scratch, stdin=fasta, timeout=job.predictor.timeout)
        except Failed as failure:
            return [failure] * len(sequences)
        output = outputs if any("{output}" in word for word in command) else stdout
        return [
            Failed(answer.kind, f"{answer.message}\n{last_words(scratch)}") if isinstance(answer, Failed) else answer
            for answer in read_answers(output, sequences, job.predictor)
        ]
