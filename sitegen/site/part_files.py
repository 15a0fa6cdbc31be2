def index_path(path: str) -> str:
    return path if path.endswith("-parts.csv") else path.removesuffix(".gz").removesuffix(".csv") + "-parts.csv"
