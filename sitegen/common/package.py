"""Which sitegen this is, where it lies, and the libraries that are installed only on request."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path

from sitegen.common.errors import SitegenError

VERSION = "0.2.0"
FOLDER = Path(__file__).parent.parent

EXTRAS = {"collect": ("distributed", "mdtraj", "pyopal"), "figures": ("kaleido",), "publish": ("boto3", "paramiko")}


def require_extra(extra: str, purpose: str, modules: Sequence[str] = ()) -> None:
    """Raises an error that says what to install, unless the extra is there, or those `modules` of it."""
    if missing := [module for module in modules or EXTRAS[extra] if not importlib.util.find_spec(module)]:
        raise SitegenError(
            f"{purpose} needs {', '.join(missing)}. In sitegen's checkout, run: pip install '.[{extra}]'"
        )
