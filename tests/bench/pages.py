"""The generated blocks of the docs' pages."""

import re
import statistics


def spread(values: list[float], digits: int = 2) -> str:
    """The median, and the range in brackets."""
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def table(header, *rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def fill(page, blocks):
    """Replaces what stands between <!-- NAME --> and <!-- end -->. A block that is None or absent stays as it is."""
    page.write_text(re.sub(r"<!-- (\w+) -->\n(.*?)\n<!-- end -->",
                           lambda match: f"<!-- {match[1]} -->\n{blocks.get(match[1]) or match[2]}\n<!-- end -->",
                           page.read_text(), flags=re.DOTALL))
