"""Gets answers from methods: from the cache, or by running their commands on the workers and asking their servers."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack
from pathlib import Path

import httpx
import msgspec

from sitegen.collect import clock
from sitegen.collect.alignment.programs import time_limit
from sitegen.collect.answers import Answer, Outcome, as_fasta, read_answers
from sitegen.collect.methods import Runnable
from sitegen.collect.settings import Collection, Predictor
from sitegen.common.cache import fingerprint
from sitegen.common.errors import SitegenError
from sitegen.common.messages import tracked
from sitegen.common.parallel import Workers, batched, thread_pool
from sitegen.common.process import OUTPUT_SIZE, Failed, last_words, run_program
from sitegen.common.web import LONGEST_PAUSE, Unreachable, WebClient, refusal

FIRST_POLL = 0.5  # seconds
UNREACHABLE_IN_A_ROW = 3  # after so many sequences, the rest wait for the next run
_PLACEHOLDER = re.compile(r"\{(fasta|sequence|output|profile|alignment)\}")

Question = tuple[str, str]  # a method's name and a sequence
Job = tuple[list[Runnable], list[str]]  # one method and a batch of sequences, or a grid's variants and one sequence


def ask_methods(
    methods: Sequence[Runnable],
    questions: Mapping[Question, str],
    collection: Collection,
    workers: Workers,
    receive: Callable[[Question, Answer | Failed], None],
) -> None:
    """Each question has a chain's name, for the log. `receive` gets its answer at once, and on any thread."""
    cache, by_name = collection.answer_cache, {method.name: method for method in methods}
    missing: dict[str, list[str]] = {name: [] for name in by_name}  # sequences, by method
    for name, sequence in questions:
        if answer := cache.get(fingerprint(by_name[name].key, sequence), Answer):
            receive((name, sequence), answer)
        else:
            missing[name].append(sequence)

    def keep(name: str, sequence: str, outcome: Outcome) -> None:
        if isinstance(outcome, Failed):
            collection.log(f"{name}, {questions[name, sequence]}: {outcome.kind}: {outcome.message}")
            receive((name, sequence), outcome)
        else:
            answer = Answer(clock.now(), str(by_name[name].about.version), outcome)
            receive((name, sequence), answer)
            cache.put(fingerprint(by_name[name].key, sequence), answer)

    def ask(server: Server, name: str, sequence: str) -> None:
        keep(name, sequence, server.predict(sequence))

    def predictions() -> Iterator[None]:
        """Yields once for each. Servers are asked from this process, so that their rate limits hold."""
        asked = []
        for name, method in by_name.items():
            if method.predictor.server and missing[name]:
                server, threads = Server(method.predictor), stack.enter_context(thread_pool(method.predictor.parallel))
                stack.callback(server.close)  # which ends the threads' waiting
                asked += [threads.submit(ask, server, name, sequence) for sequence in missing[name]]
        for _, outcomes in workers.run(_run_job, _jobs(by_name, missing, collection), _lost_job):
            for question, outcome in outcomes.items():
                keep(*question, outcome)
                yield
        for future in as_completed(asked):
            yield future.result()

    if total := sum(map(len, missing.values())):
        collection.notify(f"Making {total:,} predictions.")
    with ExitStack() as stack:
        for _ in tracked(predictions(), "Predicting", total):
            pass


def _jobs(methods: Mapping[str, Runnable], missing: Mapping[str, list[str]], collection: Collection) -> Iterator[Job]:
    """The variants of a grid share each sequence's job, and so its searches."""
    for group, predictor in collection.settings.methods.items():
        variants: dict[str, list[Runnable]] = {}  # by the sequence that they lack
        for name in collection.variants[group] if predictor.command else ():
            for sequence in missing[name]:
                variants.setdefault(sequence, []).append(methods[name])
        for batch in batched(variants, predictor.batch):
            yield variants[batch[0]], batch


def _run_job(job: Job) -> dict[Question, Outcome]:
    methods, sequences = job
    outcomes: dict[Question, Outcome] = {}
    by_family: dict[tuple[Path, Path], Outcome] = {}  # variants often arrive at the same family
    for method in methods:
        if method.protocol is None:
            outcomes |= {(method.name, sequence): outcome for sequence, outcome in _batch(method, sequences).items()}
            continue
        (sequence,) = sequences
        try:
            with time_limit(method.predictor.search_timeout):
                family = method.protocol.family(sequence)
        except (Failed, SitegenError) as error:
            outcomes[method.name, sequence] = error if isinstance(error, Failed) else Failed("crash", str(error))
            continue
        if (files := (family.profile, family.alignment)) not in by_family:
            by_family[files] = _run(method, [sequence], {"profile": family.profile, "alignment": family.alignment})[0]
        outcome = by_family[files]
        if not isinstance(outcome, Failed):
            outcome = msgspec.structs.replace(outcome, cells=outcome.cells | {"family_size": str(family.size)})
        outcomes[method.name, sequence] = outcome
    return outcomes


def _lost_job(job: Job) -> dict[Question, Outcome]:
    failure = Failed("crash", "The worker that ran it died, perhaps for lack of memory.")
    return {(method.name, sequence): failure for method in job[0] for sequence in job[1]}


def _batch(method: Runnable, sequences: Sequence[str]) -> dict[str, Outcome]:
    """What fails in a batch is run again in halves, so that one bad sequence costs only its own prediction."""
    outcomes = dict(zip(sequences, _run(method, sequences, {}), strict=True))
    failed = [sequence for sequence, outcome in outcomes.items() if isinstance(outcome, Failed)]
    if len(sequences) > 1:
        for half in filter(None, (failed[: len(failed) // 2], failed[len(failed) // 2 :])):
            outcomes |= _batch(method, half)
    return outcomes


def _run(method: Runnable, sequences: Sequence[str], family: Mapping[str, Path]) -> list[Outcome]:
    """Run the command once, and read what it wrote. `family` has the files for {profile} and {alignment}."""
    command, timeout = method.predictor.command, method.predictor.timeout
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
            stdout = run_program(words, cwd=method.folder, scratch=scratch, stdin=fasta, timeout=timeout)
        except Failed as failure:
            return [failure] * len(sequences)
        output = outputs if any("{output}" in word for word in command) else stdout
        return [
            Failed(answer.kind, f"{answer.message}\n{last_words(scratch)}") if isinstance(answer, Failed) else answer
            for answer in read_answers(output, sequences, method.predictor)
        ]


class Server(WebClient):
    """Posts a sequence, and gets the result or an address to poll."""

    def __init__(self, predictor: Predictor) -> None:
        super().__init__(interval=60 / predictor.requests_per_minute, retries=predictor.retries, size=OUTPUT_SIZE)
        self.predictor, self.url = predictor, httpx.URL(predictor.server)
        if predictor.token_variable:
            self.client.headers["Authorization"] = f"Bearer {os.environ[predictor.token_variable].strip()}"
        self.unreachable = 0

    def predict(self, sequence: str) -> Outcome:
        if self.unreachable >= UNREACHABLE_IN_A_ROW:
            return Failed("crash", "Not sent: the server was not available for the sequences before this one.")
        try:
            body = self._result(sequence)
        except Failed as failure:
            self.unreachable = self.unreachable + 1 if isinstance(failure, Unreachable) else 0
            return failure
        self.unreachable = 0
        with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
            file = Path(scratch, "answer")
            file.write_bytes(body)
            return read_answers(file, [sequence], self.predictor)[0]

    def _result(self, sequence: str) -> bytes:
        self.wait_for_turn(self.predictor.timeout)
        deadline = time.monotonic() + self.predictor.timeout
        address, pause = self.url, FIRST_POLL
        reply = self.request(address, deadline, as_fasta([sequence]).encode(), {"Content-Type": "text/plain"})
        while reply.status != 200:
            if reply.status not in (201, 202, 302, 303):
                raise refusal(reply)
            if "location" in reply.headers:
                address = self._on_this_server(address, reply.headers["location"])
            elif address is self.url:
                raise Failed("invalid", f"The server answered with status {reply.status} but no Location to poll.")
            self.pause(pause if reply.retry_after is None else reply.retry_after, deadline)
            pause = min(pause * 1.5, LONGEST_PAUSE)
            self.wait_for_turn(deadline - time.monotonic())
            reply = self.request(address, deadline)
        return reply.body

    def _on_this_server(self, base: httpx.URL, location: str) -> httpx.URL:
        """A server may not send sitegen, or its token, to any other address."""
        try:
            address = base.join(location)
        except (httpx.InvalidURL, ValueError):
            raise Failed("invalid", "The address to poll is not a URL.") from None
        if (address.scheme, address.netloc) != (self.url.scheme, self.url.netloc):
            raise Failed("invalid", f"The address to poll is on another server: {address.netloc.decode()}.")
        return address
