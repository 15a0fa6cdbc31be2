"""Secondary structure, predicted by the methods of collection.toml as `sitegen collect` would."""

import os
import shutil
import sys
import zipfile
from collections.abc import Container
from pathlib import Path

import sources
from sitegen.collect.methods import prepare_methods
from sitegen.collect.predictions import Filling
from sitegen.collect.settings import Collection, read_collection
from sitegen.common.errors import SitegenError
from sitegen.common.parallel import Workers
from sitegen.snapshot.editor import Editor


def set_up(work: Path) -> Collection:
    for name in ("collection.toml", "predict_dssp.py", "x_as_alanine.py"):
        shutil.copy(sources.RECIPE / name, work)
    with zipfile.ZipFile(sources.wheel("PredictDSSP==1.3.1", work)) as wheel:
        wheel.extractall(work)
    sources.write_databases(work)
    # The methods' `python` must be this one, which has torch.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return read_collection(work / "collection.toml", print)


def predict(chains: Container[str], draft: Editor, collection: Collection, workers: Workers) -> None:
    """No prediction is blind, and none is dated, so that a re-run is equal."""
    methods = prepare_methods(collection)
    filling = Filling(draft, None, collection)
    wanted = {method.name: [chain for chain in filling.lacking(method) if chain in chains] for method in methods}
    filling.fill(methods, wanted, workers)
    if filling.failures:
        raise SitegenError(f"Some predictions failed: {dict(filling.failures)}. See the log in {collection.cache}.")
    for method, predicted in wanted.items():
        for chain in predicted:
            draft.method(method)[chain].update(blind="false", predicted="")
