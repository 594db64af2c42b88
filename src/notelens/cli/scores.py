"""Show an evaluation in the terminal."""

from typing import Any

from notelens.cli.console import print_json, print_table, say

CONFUSIONS_SHOWN = 5


def show(result: dict[str, Any], as_json: bool) -> None:
    """Print the result of `evaluate`, as JSON or as a table with its key."""
    from notelens.stats.verdicts import BASELINE_DEFINITION, DEFINITIONS

    if as_json:
        print_json(result)
        return
    entries = [*result["labels"].items(), ("All (micro)", result["micro"]), ("Mean (macro)", result["macro"])]
    if "tokens" in result:
        entries.append(("Words (token F1)", result["tokens"]))
    header = ["Label", "Right", "Predicted", "Gold", "Precision", "Recall", "F1", "95% interval of F1"]
    rows = [[name, *_cells(entry), *_verdict(entry)] for name, entry in entries]
    print_table([*header, "Baseline", "Verdict"], rows, left=(0, len(header) + 1))
    intervals = (
        f"Intervals resample {result['groups']:,} {result['resampled']}."
        if "intervals" in result["micro"]
        else f"There are too few {result['resampled']} for intervals."
    )
    left_out = {
        f"{result['unread_rows']:,} rows that nobody read": result["unread_rows"],
        f"{result['unknown_pairs']:,} pairs of a row and a label that nobody judged": result["unknown_pairs"],
    }
    listed = "; ".join(text for text, count in left_out.items() if count)
    recipe = f" of the recipe {result['recipe']!r}" if result["recipe"] else ""
    say(f"\nScores{recipe} are percentages, on {result['rows']:,} coded {result['unit']}. {intervals}")
    for note in [*([f"Left out: {listed}."] if listed else []), *result["notes"], BASELINE_DEFINITION]:
        say(note)
    for verdict, definition in DEFINITIONS.items():
        if any(entry["verdict"] == verdict for entry in result["labels"].values()):
            say(f"{verdict.capitalize()}: {definition}")
    confusions = result["confusions"]
    if confusions["pairs"]:
        say()
        pairs = confusions["pairs"][:CONFUSIONS_SHOWN]
        print_table(["Most often confused", "Times"], [[" / ".join(p["labels"]), p["count"]] for p in pairs])
    missed, spurious = (sum(confusions[kind].values()) for kind in ("missed", "spurious"))
    say(f"\nWith no other label in its place: {missed:,} missed, {spurious:,} spurious.")


def _verdict(entry: dict[str, Any]) -> list[str]:
    return [f"{100 * entry['baseline']:.1f}", entry["verdict"]] if "verdict" in entry else ["", ""]


def _cells(entry: dict[str, Any]) -> list[str]:
    counts = [f"{entry[key]:,}" if key in entry else "" for key in ("right", "guessed", "gold")]
    if entry.get("guessed") == entry.get("gold") == 0:
        return [*counts, "-", "-", "-", ""]
    scores = [f"{100 * entry[key]:.1f}" for key in ("precision", "recall", "f1")]
    return [*counts, *scores, " to ".join(f"{100 * x:.1f}" for x in entry.get("intervals", {}).get("f1", ()))]
