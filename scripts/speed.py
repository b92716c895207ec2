#!/usr/bin/env python3
"""Measures whole vatbake commands, fully checked, each beside its baseline.

Each figure is the median of --runs processes, after one that warms the caches
of the file system and the shader compiler. The works:

"""
import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BASELINES = Path(__file__).parent / "baselines"
KNIGHT, MAN = "KayKitKnight.glb", "CesiumMan.glb"
ROPE_VERTICES, ROPE_FRAMES = 131072, 1024
UNCOMPRESSED, ON_CPU, BUDGET = ["--compress", "none"], ["--adapter", "cpu"], ["--max-error", "2mm"]

Command = list[object]


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


class Contender(NamedTuple):
    label: str
    command: Command


def run_once(command: Command, env: dict[str, str] | None = None) -> Run:
    words = [str(part) for part in command]
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=log, stderr=log, env=env)
        except OSError as error:
            sys.exit(f"cannot run {words[0]}: {error.strerror}")
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if status != 0:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch, self.out = args, scratch, scratch / "out"

    def measure(self, *contenders: Contender, fresh: bool = True) -> list[Run]:
        """Times commands in turns, so that a drifting machine treats them alike."""
        runs: list[list[Run]] = [[] for _ in contenders]
        for _ in range(1 + self.args.runs):
            for own, contender in zip(runs, contenders):
                if fresh:
                    self.empty_output()
                own.append(run_once(contender.command))
        return [self.summarise(contender.label, own) for own, contender in zip(runs, contenders)]

    def empty_output(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()

    def summarise(self, label: str, runs: list[Run]) -> Run:
        first, runs = runs[0], sorted(runs[1:])
        median = runs[len(runs) // 2]
        spread = f"{runs[0].seconds:.2f} to {runs[-1].seconds:.2f}; first {first.seconds:.2f}"
        print(f"{label}: {median.seconds:.2f} s ({spread}), {median.peak_mib:.0f} MiB", flush=True)
        if self.args.verbose:
            print("\n".join(median.output.splitlines()[-20:]))
        return median

    def beside_release(self, ours: Contender, released_arguments: Command | None = None, fresh: bool = True) -> None:
        """Times a command, and with --released the same one in that program."""
        if not self.args.released:
            self.measure(ours, fresh=fresh)
            return
        released = Contender("  released", [self.args.released, *(released_arguments or ours.command[1:])])
        new, old = self.measure(ours, released, fresh=fresh)
        print(f"  {old.seconds / new.seconds:.2f} times as fast as the release")

    def bake(self, name: str, model: Path, *flags: str) -> Contender:
        return Contender(" ".join([name, *flags]), [self.args.vatbake, "bake", model, "-o", self.out, "--verify", "full", "--timings", *flags])

    def model(self, name: str) -> Path:
        if not self.args.models:
            sys.exit(f"this work needs --models, a folder with {name}")
        return Path(self.args.models, name)

    def rope_model(self, vertices: int = ROPE_VERTICES, frames: int = ROPE_FRAMES) -> Path:
        path = self.scratch / f"rope{vertices}x{frames}.glb"
        if not path.exists():
            run_once([sys.executable, BASELINES / "rope.py", path, vertices, frames])
        return path

    def kernel(self) -> None:
        """the pass that skins and packs, beside the same work in CUDA; needs nvcc"""
        cuda = self.scratch / "skin"
        run_once(["nvcc", "-O3", "-arch=native", "-o", cuda, BASELINES / "skin.cu"])
        env = {**os.environ, "VATBAKE_BENCH_MODEL": str(self.rope_model())}
        rates: dict[str, list[float]] = {}
        for _ in range(self.args.runs):
            rates.setdefault("CUDA", []).append(float(run_once([cuda]).output.split()[1]))
            output = run_once([self.args.bake_test, "-test.run=^$", "-test.bench=SkinPass", "-test.benchtime=200ms"], env).output
            for frames, rate in re.findall(r"frames=(\d+).*?([\d.]+) Gvertex", output):
                rates.setdefault(f"WGSL, {frames} frames a dispatch", []).append(float(rate))
        for label, samples in rates.items():
            median = statistics.median(samples)
            print(f"{label}: {median:.1f} G vertex-frames/s, {median / statistics.median(rates['CUDA']):.2f} of CUDA")

    def rope(self) -> None:
        """the rope, uncompressed and by default, beside the release"""
        self.beside_release(self.bake("rope", self.rope_model(), *UNCOMPRESSED))
        self.beside_release(self.bake("rope", self.rope_model()))

    def verify(self) -> None:
        """verify of the uncompressed rope, beside the release"""
        self.empty_output()
        run_once(self.bake("rope", self.rope_model(), *UNCOMPRESSED).command)
        self.beside_release(Contender("verify of the uncompressed rope", [self.args.vatbake, "verify", self.out]), fresh=False)

    def budget(self) -> None:
        """the knight within 2 mm, beside the release's search, which needs a GPU"""
        # The release has no --mode auto: a budget alone chooses among its modes.
        released = self.bake("knight", self.model(KNIGHT), *BUDGET)
        self.beside_release(self.bake("knight", self.model(KNIGHT), "--mode", "auto", *BUDGET), released.command[1:])

    def cpu(self) -> None:
        """the uncompressed rope on the CPU, beside the default adapter"""
        rope = self.rope_model()
        on_cpu, on_gpu = self.measure(self.bake("rope", rope, *UNCOMPRESSED, *ON_CPU), self.bake("rope", rope, *UNCOMPRESSED))
        print(f"  the adapter is {on_cpu.seconds / on_gpu.seconds:.2f} times as fast as the CPU")

    def batch(self) -> None:
        """200 small models in one command, beside the release"""
        folder = self.scratch / "crowd"
        folder.mkdir(exist_ok=True)
        for i in range(200):
            shutil.copy(self.model(MAN), folder / f"man{i}.glb")
        self.beside_release(self.bake("200 copies of CesiumMan", folder))

    def blender(self) -> None:
        """the knight on Mesa, on the CPU, and within 2 mm on the CPU, beside one plain bake in Blender"""
        knight = self.model(KNIGHT)
        # Debian's Blender finds its Python, and so numpy, through PATH.
        blender: Command = ["env", "PATH=/usr/bin:" + os.environ["PATH"], "blender", "-b", "--python-exit-code", 1]
        script = Contender("knight in Blender", [*blender, "-P", BASELINES / "blender_vat.py", "--", knight, self.out / "knight.exr", 30])
        variants = [[*UNCOMPRESSED, "--adapter", "llvmpipe"], [*UNCOMPRESSED, *ON_CPU], ["--mode", "auto", *BUDGET, *ON_CPU]]
        bakes = [self.bake("knight", knight, *flags) for flags in variants]
        theirs, *ours = self.measure(script, *bakes)
        for bake, run in zip(bakes, ours):
            print(f"  {bake.label} is {theirs.seconds / run.seconds:.2f} times as fast as Blender")

    def scaling(self) -> None:
        """time and memory of the rope at ten times the frames, and at ten times the vertices"""
        sizes = [(ROPE_VERTICES, 100), (ROPE_VERTICES, 1000), (10 * ROPE_VERTICES, 100)]
        small, *large = self.measure(*(self.bake(f"rope of {v} vertices and {f} frames", self.rope_model(v, f)) for v, f in sizes))
        for grown, run in zip(["frames", "vertices"], large):
            print(f"  ten times the {grown}: {run.seconds / small.seconds:.2f} times the time, {run.peak_mib / small.peak_mib:.2f} times the memory")


WORKS = {
    work.__name__: work
    for work in [Bench.rope, Bench.verify, Bench.budget, Bench.blender, Bench.scaling, Bench.kernel, Bench.cpu, Bench.batch]
}


def main() -> None:
    description = str(__doc__) + "\n".join(f"  {name:9}{work.__doc__}" for name, work in WORKS.items())
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", nargs="+", choices=WORKS)
    parser.add_argument("--models", type=Path, help=f"a folder with {KNIGHT} for budget and blender, and {MAN} for batch")
    parser.add_argument("--vatbake", default="./vatbake", help="from `make build`")
    parser.add_argument("--released", help="an earlier vatbake to measure too; `make compat` builds one under .tools")
    parser.add_argument("--bake-test", default="./bake.test", help="from `go test -c ./bake`, for kernel")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--verbose", action="store_true", help="also print the median run's report and timings")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        for name in args.work:
            WORKS[name](bench)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
