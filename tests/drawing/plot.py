#!/usr/bin/env python3
"""Draws the plot of docs/large-worlds.md: build/tests/drawing_error | tests/drawing/plot.py > docs/drawn-error.svg"""

import csv
import html
import math
import sys

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 850, 440, 76, 630, 56, 384
DISTANCES = {2: "100 m", 3: "1 km", 4: "10 km", 5: "100 km", 6: "1,000 km", 7: "10,000 km", 8: "100,000 km",
             9: "10⁶ km"}
ERRORS = {-7: "0.1 µm", -6: "1 µm", -5: "10 µm", -4: "0.1 mm", -3: "1 mm", -2: "1 cm", -1: "10 cm", 0: "1 m", 1: "10 m",
          2: "100 m"}
LANDMARKS = {"Earth's surface": 6.371e6, "the Moon": 3.844e8}
COLOURS = ["#c2410c", "#a16207", "#6b7280", "#1d4ed8", "#0f766e"]
LINE_HEIGHT = 16


def scale(value, powers, start, end):
    return start + (end - start) * (math.log10(value) - min(powers)) / (max(powers) - min(powers))


def x_of(distance):
    return scale(distance, DISTANCES, LEFT, RIGHT)


def y_of(error):
    return scale(error, ERRORS, BOTTOM, TOP)


def text(x, y, words, anchor="middle", colour="#374151", extra=""):
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}" {extra}>{html.escape(words)}</text>'


def axes():
    yield text(LEFT, 24, "Largest drawn error on any axis", "start", "#111827", 'font-size="16" font-weight="600"')
    yield text((LEFT + RIGHT) / 2, HEIGHT - 14, "Distance from the world's origin")
    for power, label in DISTANCES.items():
        yield text(x_of(10**power), BOTTOM + 18, label)
    for power, label in ERRORS.items():
        yield f'<path d="M{LEFT} {y_of(10**power):.1f}H{RIGHT}" stroke="#e5e7eb"/>'
        yield text(LEFT - 8, y_of(10**power) + 4, label, "end")
    for label, distance in LANDMARKS.items():
        yield f'<path d="M{x_of(distance):.1f} {TOP}V{BOTTOM}" stroke="#9ca3af" stroke-dasharray="2 4"/>'
        yield text(x_of(distance), TOP - 6, label, colour="#6b7280")


def curves(setups):
    """The set-ups come worst first, so each label goes below the one before."""
    label_y = 0
    for (name, points), colour in zip(setups.items(), COLOURS):
        path = " ".join(f"{x_of(distance):.1f},{y_of(error):.1f}" for distance, error in points)
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2.2" stroke-linejoin="round"/>'
        label_y = max(y_of(points[-1][1]) + 4, label_y + LINE_HEIGHT)
        yield text(RIGHT + 8, label_y, name.replace(";", ","), "start", colour, 'font-weight="600"')


def main():
    setups = {}
    for row in csv.DictReader(sys.stdin):
        setups.setdefault(row["setup"], []).append((float(row["distance_m"]), float(row["error_m"])))
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}"',
          'font-family="sans-serif" font-size="12" role="img">')
    print("<title>Drawn error against distance from the origin</title>")
    print('<rect width="100%" height="100%" fill="white"/>', *axes(), *curves(setups), "</svg>", sep="\n")


if __name__ == "__main__":
    main()
