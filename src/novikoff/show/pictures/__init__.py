"""Pictures of runs, models and proofs. `novikoff.plot` lists the public ones."""

from novikoff.errors import UsageError

try:
    import matplotlib  # noqa: F401
except ImportError:
    raise UsageError(
        'Pictures need Matplotlib. In a clone of novikoff, run: pip install ".[plot]"'
    ) from None
