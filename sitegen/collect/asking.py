"""Gets answers from methods: from the cache, or by running their commands and asking their servers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack

from sitegen.collect import clock
from sitegen.collect.answers import Answer, Outcome
from sitegen.collect.methods import Runnable
from sitegen.collect.predictors import Job, Question, Server, lost_job, run_job
from sitegen.collect.settings import Collection
from sitegen.common.cache import fingerprint
from sitegen.common.messages import tracked
from sitegen.common.parallel import Workers, batched, thread_pool
from sitegen.common.process import Failed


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
        for _, outcomes in workers.run(run_job, _jobs(by_name, missing, collection), lost_job):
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
        variants: dict[str, list[str]] = {}  # by the sequence that they lack
        for name in collection.variants[group] if predictor.command else ():
            for sequence in missing[name]:
                variants.setdefault(sequence, []).append(name)
        for batch in batched(variants, predictor.batch):
            protocols = {name: methods[name].protocol for name in variants[batch[0]]}
            yield Job(predictor, collection.folder, batch, protocols)
