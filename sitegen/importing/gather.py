from typing import Any

from sitegen.importing.readers import Reader


def adapted(reader: Any) -> type[Reader[Any]]:
    return reader if isinstance(reader, type) else type(reader)
