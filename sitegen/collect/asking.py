"""Gets answers from methods: from the cache, or by running their commands and asking their servers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack

from sitegen.collect import clock
from sitegen.collect.answers import Answer, Outcome
from sitegen.collect.commands import Job, lost_job, run_job
from sitegen.collect.methods import Runnable
from sitegen.collect.servers import Server
from sitegen.collect.settings import Collection
from sitegen.common.cache import Cache, fingerprint
from sitegen.common.messages import Notify, tracked
from sitegen.common.parallel import Workers, thread_pool
from sitegen.common.process import Failed

Wanted = dict[str, list[str]]  # the names of chains, by their sequence
Receive = Callable[[Runnable, str, Answer | Failed], None]


def _store(collection: Collection) -> Cache:
    return Cache(collection.cache / "predictions", expires=False)


def forget_answer(collection: Collection, method: Runnable, sequence: str) -> None:
    """For one that proved unusable, so that the next run asks again."""
    _store(collection).forget(fingerprint(method.key, sequence))


def ask_methods(
    methods: Sequence[Runnable],
    wanted: Mapping[str, Wanted],
    collection: Collection,
    workers: Workers,
    receive: Receive,
    notify: Notify,
) -> None:
    """`receive` gets each method and sequence with its answer, as soon as it is there, and on any thread."""
    store = _store(collection)
    missing: dict[str, Wanted] = {method.name: {} for method in methods}
    for method in methods:
        for sequence, chains in wanted[method.name].items():
            if answer := store.get(fingerprint(method.key, sequence), Answer):
                receive(method, sequence, answer)
            else:
                missing[method.name][sequence] = chains

    def keep(method: Runnable, sequence: str, outcome: Outcome) -> None:
        if isinstance(outcome, Failed):
            chains = " ".join(missing[method.name][sequence])
            collection.log(f"{method.name}, {chains}: {outcome.kind}: {outcome.message}")
            receive(method, sequence, outcome)
        else:
            answer = Answer(clock.now(), str(method.about.version), outcome)
            receive(method, sequence, answer)
            store.put(fingerprint(method.key, sequence), answer)

    if total := sum(map(len, missing.values())):
        notify(f"Making {total:,} predictions.")
    with ExitStack() as stack:
        for _ in tracked(_run(methods, missing, collection, workers, keep, stack), "Predicting", total):
            pass


def _run(
    methods: Sequence[Runnable],
    missing: Mapping[str, Wanted],
    collection: Collection,
    workers: Workers,
    keep: Callable[[Runnable, str, Outcome], None],
    stack: ExitStack,
) -> Iterator[None]:
    """Yields once for each prediction. Servers are asked from this process, so that their rate limits hold."""

    def ask(server: Server, method: Runnable, sequence: str) -> None:
        keep(method, sequence, server.predict(sequence))

    asked = []
    for method in methods:
        if method.predictor.server and missing[method.name]:
            server, threads = Server(method.predictor), stack.enter_context(thread_pool(method.predictor.parallel))
            stack.callback(server.host.close)  # which ends the threads' waiting
            asked += [threads.submit(ask, server, method, sequence) for sequence in missing[method.name]]
    commands = {method.name: method for method in methods if method.predictor.command}
    for _, outcomes in workers.run(run_job, _jobs(list(commands.values()), missing, collection), lost_job):
        for (name, sequence), outcome in outcomes.items():
            keep(commands[name], sequence, outcome)
            yield
    for future in as_completed(asked):
        yield future.result()


def _jobs(methods: Sequence[Runnable], missing: Mapping[str, Wanted], collection: Collection) -> Iterator[Job]:
    for group, predictor in collection.settings.methods.items():
        variants = [method for method in methods if method.group == group]
        sequences = list({sequence: None for method in variants for sequence in missing[method.name]})
        for start in range(0, len(sequences), predictor.batch):
            batch = sequences[start : start + predictor.batch]
            protocols = {method.name: method.protocol for method in variants if batch[0] in missing[method.name]}
            yield Job(predictor, collection.folder, batch, protocols)
