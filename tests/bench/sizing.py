"""The blocks of docs/sizing.md: a linear model of a gateway's cost, fitted to the benchmark, and plans made with it."""

from pages import table

FITTED = ("tenth", "scattered", "city", "crowd")  # one scenario for each term
LOAD = 0.5  # of a core, which leaves room for another gateway's clients


def solve(rows):
    """Gauss-Jordan elimination. Each row ends with its right-hand side."""
    rows = [list(row) for row in rows]
    for column in range(len(rows)):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = [value / rows[column][column] for value in rows[column]]
        rows = [pivot if n == column else [value - row[column] * part for value, part in zip(row, pivot)]
                for n, row in enumerate(rows)]
    return [row[-1] for row in rows]


def terms(clients, view, held, gateways=1):
    return gateways, clients, clients * view, held


def updates_per_client_tick(run):
    return run["ns_per_client_tick"] / run["ns_per_update"]


def terms_of(run):
    return terms(run["clients"], updates_per_client_tick(run), run["entities"])


def tick_ns(run):
    return run["ns_per_client_tick"] * run["clients"]


def peak_bytes(run):
    return run["megabytes"] * 1e6


def fit(figures, cost):
    """The price of each term. Noise can make a small one negative, and that counts as 0."""
    return [max(price, 0) for price in solve((*terms_of(figures[name]), cost(figures[name])) for name in FITTED)]


def estimate(fitted, amounts):
    return sum(price * amount for price, amount in zip(fitted, amounts))


def prices(figures):
    cpu, memory = fit(figures, tick_ns), fit(figures, peak_bytes)
    return table(
        ("For each", "CPU in a tick", "Memory"),
        ("Gateway", f"{cpu[0] / 1e3:.0f} µs", f"{memory[0] / 1e6:.0f} MB"),
        ("Client (C)", f"{cpu[1] / 1e3:.1f} µs", f"{memory[1] / 1e3:.0f} kB"),
        ("Entity in a view (C × V)", f"{cpu[2]:.0f} ns", f"{memory[2]:.0f} bytes"),
        ("Entity held (E)", f"{cpu[3]:.0f} ns", f"{memory[3]:.0f} bytes"),
    )


def checks(figures: dict) -> str:
    """The scenarios that the prices were not fitted to."""
    cpu, memory = fit(figures, tick_ns), fit(figures, peak_bytes)
    metro, mixed = figures["metro"], figures["mixed"]
    metro_cpu = tick_ns(metro) / estimate(cpu, terms_of(metro))
    metro_memory = peak_bytes(metro) / estimate(memory, terms_of(metro))
    view = updates_per_client_tick(figures["city"])  # tiers send only a part of it
    mixed_cpu = tick_ns(mixed) / estimate(cpu, terms(mixed["clients"], view, mixed["entities"]))
    return table(
        ("Scenario", "Measured CPU, as a multiple of the estimate"),
        ("`metro`: 10,000 clients", f"{metro_cpu:.1f}"),
        ("`mixed`: input, fields and events", f"{mixed_cpu:.1f}"),
    ) + f"\n\nThe memory of `metro` is {metro_memory:.1f} times the estimate."


def example(figures):
    clients, view, rate = 3000, 60, 30
    cpu, memory = fit(figures, tick_ns), fit(figures, peak_bytes)

    def plan(name, held):
        def cores(gateways):
            return estimate(cpu, terms(clients, view, held, gateways)) * rate / 1e9

        gateways = next((count for count in range(2, clients) if cores(count) <= count * LOAD), clients)
        return (name, f"{held:,}", f"{cores(gateways):.1f}", f"{gateways}",
                f"{estimate(memory, terms(clients, view, held, gateways)) / 1e6:.0f} MB",
                f"{clients * rate * (view * 4 + 70) * 8 / 1e6:.0f} Mbit/s", f"{held * rate * 36 * 8 / 1e6:,.0f} Mbit/s")

    return table(("Calculated, in all", "E", "Busy cores", "Gateways", "Memory used", "To clients", "From workers"),
                 plan("Players together in towns", 20_000), plan("Each player alone", 3 * view * clients))
