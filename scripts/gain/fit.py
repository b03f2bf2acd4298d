#!/usr/bin/env python3
"""Fits the weights of optimizer/gain/weights.h for one compiler, and tests them on programs left out of the fit.

FOLDER holds the output of `whittle replay --json --only time`, as PROGRAM.never.N.json and PROGRAM.always.N.json for
the two values of the setting `rewrite`. docs/gain.md has the commands.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The measures from this one on are costs. Those before it are savings.
FIRST_COST = "stages"
# Beyond this share of a pipeline's time, the size of a gain or a loss no longer matters to the verdict.
DECISIVE_SHARE = 0.4
# Errors beyond this share are taken for noise, and count linearly.
ORDINARY_ERROR = 0.05
# Replays are warm. The first rewrite in a new process takes about this much longer.
COLD_START_NS = 600_000
ROUNDS = 30
SWEEPS = 300


@dataclass
class Pipeline:
    program: str
    measures: dict[str, float]  # summed over its stages
    original_ns: float
    saved_ns: float

    def predict(self, weights: dict[str, float]) -> float:
        return sum(weight * self.measures[name] for name, weight in weights.items())


def fastest_runs(folder: Path, program: str, arm: str) -> list[Any]:
    runs = [json.loads(path.read_text())["pipelines"] for path in folder.glob(f"{program}.{arm}.*.json")]
    return [min(tries, key=lambda pipeline: pipeline["cpu_us"] or 0) for tries in zip(*runs, strict=True)]


def read_pipelines(folder: Path) -> list[Pipeline]:
    pipelines = []
    for program in sorted({path.name.split(".")[0] for path in folder.glob("*.json")}):
        arms = (fastest_runs(folder, program, arm) for arm in ("never", "always"))
        # A stage that comes from Whittle's cache has no measures of its own.
        known: dict[tuple[str, int], dict[str, int]] = {}
        for never, always in zip(*arms, strict=True):
            stages = always["stages"]
            if not stages or any(stage.get("outcome") != "optimized" for stage in stages):
                continue
            if all(stage["cached"] for stage in stages):
                continue
            each = [known.setdefault((stage["shader"], stage["bytes_out"]), stage["measures"]) for stage in stages]
            measures = {name: float(sum(one[name] for one in each)) for name in each[0]}
            # By the time of the verdict, this has been spent either way.
            spent_us = sum(stage["time_us"][step] for stage in stages for step in ("analyse", "specialize", "cache"))
            saved_us = never["cpu_us"] + spent_us - always["cpu_us"]
            pipelines.append(Pipeline(program, measures, 1000 * never["cpu_us"], 1000 * saved_us))
    return pipelines


def fit(pipelines: list[Pipeline], names: list[str]) -> dict[str, float]:
    """Reweighted least squares on errors as shares of each pipeline's time. Each weight keeps its sign."""
    signs = [1 if position < names.index(FIRST_COST) else -1 for position in range(len(names))]
    rows = [[pipeline.measures[name] / pipeline.original_ns for name in names] for pipeline in pipelines]
    shares = [pipeline.saved_ns / pipeline.original_ns for pipeline in pipelines]
    # A program with many pipelines must not outvote the others.
    votes = [sum(other.program == pipeline.program for other in pipelines) ** -0.5 for pipeline in pipelines]
    weights = [0.0] * len(names)
    span = range(len(names))
    for _ in range(ROUNDS):
        products = [[0.0] * len(names) for _ in span]
        goals = [0.0] * len(names)
        for row, share, vote in zip(rows, shares, votes, strict=True):
            predicted = sum(weight * value for weight, value in zip(weights, row, strict=True))
            goal = max(-DECISIVE_SHARE, min(share, DECISIVE_SHARE))
            if goal != share and min(goal, share) <= predicted <= max(goal, share):
                continue
            if goal != share and abs(predicted - share) < abs(predicted - goal):
                goal = share
            trust = vote / max(abs(predicted - goal), ORDINARY_ERROR)
            for i in span:
                goals[i] += trust * row[i] * goal
                for j in span:
                    products[i][j] += trust * row[i] * row[j]
        for _ in range(SWEEPS):
            for i in (i for i in span if products[i][i] > 0):
                step = (goals[i] - sum(products[i][j] * weights[j] for j in span)) / products[i][i]
                weights[i] = signs[i] * max(0.0, signs[i] * (weights[i] + step))
    weights[names.index(FIRST_COST)] -= COLD_START_NS
    return dict(zip(names, weights, strict=True))


def describe_verdicts(pipelines: list[Pipeline], weights: dict[str, float]) -> str:
    original = sum(pipeline.original_ns for pipeline in pipelines)
    always = original - sum(pipeline.saved_ns for pipeline in pipelines)
    best = original - sum(max(pipeline.saved_ns, 0) for pipeline in pipelines)
    ruled = original - sum(pipeline.saved_ns for pipeline in pipelines if pipeline.predict(weights) > 0)
    return f"always {original / always:5.2f}x, rule {original / ruled:5.2f}x, {best / ruled:4.0%} of the best choice"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--hold-out", action="store_true", help="also judge each program by a fit to the others")
    arguments = parser.parse_args()
    pipelines = read_pipelines(arguments.folder)
    if not pipelines:
        parser.error(f"{arguments.folder} has no pipeline that was measured both ways")
    header = Path(__file__).resolve().parents[2] / "optimizer/include/whittle/optimizer.h"
    names = header.read_text().partition("kMeasureNames =")[2].partition(";")[0].split('"')[1::2]
    weights = fit(pipelines, names)
    for program in sorted({pipeline.program for pipeline in pipelines}):
        own = [pipeline for pipeline in pipelines if pipeline.program == program]
        print(f"{program:20}{len(own):5} pipelines: {describe_verdicts(own, weights)}")
        if arguments.hold_out:
            others = [pipeline for pipeline in pipelines if pipeline.program != program]
            print(f"{'left out':>35}: {describe_verdicts(own, fit(others, names))}")
    print("{" + ", ".join(str(round(weight)) for weight in weights.values()) + "}")


if __name__ == "__main__":
    main()
