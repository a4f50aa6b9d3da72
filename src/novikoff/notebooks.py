"""Tables for a notebook."""

from collections.abc import Sequence
from html import escape


def html_table(rows: Sequence[Sequence[object]], caption: str = "", header: bool = True) -> str:
    """Each row's first cell names it. The classes keep MathJax from reading $ as mathematics."""

    def line(cells: Sequence[object], tag: str) -> str:
        name, *others = (escape(str(cell)) for cell in cells)
        return f"<tr><th>{name}</th>{''.join(f'<{tag}>{cell}</{tag}>' for cell in others)}</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    head = f"<thead>{line(rows[0], 'th')}</thead>" if header else ""
    body = "".join(line(cells, "td") for cells in rows[header:])
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{title}{head}<tbody>{body}</tbody></table>'
    )
