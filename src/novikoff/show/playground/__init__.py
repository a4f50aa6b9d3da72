"""A page, served on this machine, on which to move points and watch the perceptron."""

from novikoff.errors import UsageError

try:
    import flask  # noqa: F401
    import matplotlib  # noqa: F401
except ImportError:
    raise UsageError(
        'The playground needs Flask and Matplotlib. In a clone, run: pip install ".[play]"'
    ) from None
