"""Sums up the CTest reports of tests/run.sh: what failed, what was skipped and why, and a closing count."""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

SHOWN_LINES = 80


def passed_cases(output: str) -> int:
    """As Check, unittest or Node.js counted them. Any other test that passed is one case."""
    counted = re.findall(r"^(?:\d+%: Checks:|Ran|# pass) (\d+)", output, re.MULTILINE)
    skipped = re.findall(r"^OK \(skipped=(\d+)", output, re.MULTILINE)
    return max(0, sum(map(int, counted)) - sum(map(int, skipped))) if counted else 1


def tally(part: str, test: ElementTree.Element, counts: Counter[str], skips: dict[str, set[str]]) -> None:
    name = test.get("name", "")
    output = test.findtext("system-out", "")
    reasons = set(re.findall(r"SKIPPED: (.*)", output))
    for reason in reasons:
        skips.setdefault(reason, set()).add(name)
    counts["skipped"] += len(reasons)

    # CTest also calls a test whose program is missing "not run"; only one that says why is a skip.
    if test.get("status") == "run":
        counts["passed"] += passed_cases(output)
    elif test.get("status") == "fail" or not reasons:
        counts["failed"] += 1
        print(f"\nFAILED: {name} ({part})", *output.splitlines()[-SHOWN_LINES:], sep="\n    ")


def main(folder: str, *parts: str) -> int:
    counts: Counter[str] = Counter()
    skips: dict[str, set[str]] = {}
    for part in dict.fromkeys(parts):
        report = Path(folder, f"{part}.xml")
        if not report.exists():
            counts["failed"] += 1
            print(f"\nFAILED: the {part} part did not build or did not finish")
            continue
        for test in ElementTree.parse(report).iter("testcase"):
            tally(part, test, counts, skips)

    print()
    for reason, names in sorted(skips.items()):
        print(f"SKIPPED: {reason} ({', '.join(sorted(names))})")
    if not counts["passed"] + counts["failed"] + counts["skipped"]:
        print("No test matched.")
        return 1
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
