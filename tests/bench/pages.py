"""The generated blocks of the docs' pages."""

import re


def table(header, *rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def fill(page, blocks):
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    page.write_text(re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->",
                           lambda match: f"<!-- {match[1]} -->\n{blocks[match[1]]}\n<!-- end -->",
                           page.read_text(), flags=re.DOTALL))
