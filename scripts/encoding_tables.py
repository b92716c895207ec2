#!/usr/bin/env python3
"""Prints the tables of docs/encodings.md: bytes against measured error.

    encoding_tables.py [VATBAKE [MODEL]]
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

VATBAKE = sys.argv[1] if len(sys.argv) > 1 else "./vatbake"
MODEL = sys.argv[2] if len(sys.argv) > 2 else "testdata/creature.glb"
# The clips of the demo model that move only joints.
JOINT_CLIPS = "--clip Walk --clip Jump"

Report = dict[str, Any]


def run(*arguments: str) -> Report:
    done = subprocess.run([VATBAKE, *arguments, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
    report: Report = json.loads(done.stdout)["bakes"][0]
    return report


def measure(flags: str) -> tuple[Report, Report, dict[str, int]]:
    """Returns a bake's report, the check of its files, and their sizes by role."""
    with tempfile.TemporaryDirectory() as folder:
        report = run("bake", MODEL, "-o", folder, *flags.split())
        textures = json.loads(Path(report["manifest"]).read_text())["textures"]
        sizes = {role: sum(Path(folder, name).stat().st_size for name in t["files"]) for role, t in textures.items()}
        return report, run("verify", folder)["verify"], sizes


def kib(size: int) -> str:
    return f"{size / 1024:,.0f}"


def table(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n", flush=True)


def position_row(flags: str, common: str = "") -> list[str]:
    report, check, sizes = measure(f"{flags} {common}")
    error = check["position"]
    return [f"`{flags}`", kib(report["textureBytes"]), kib(sum(sizes.values())), f"{error['worst']:.2g}", f"{error['rms']:.2g}"]


def normal_row(encoding: str, position_bytes: int) -> list[str]:
    report, check, sizes = measure(f"--normal {encoding}")
    error = check["normal"]
    return [f"`{encoding}`", kib(report["textureBytes"] - position_bytes), kib(sizes["normal"]), f"{error['worst']:.2g}", f"{error['rms']:.2g}"]


def file_row(flags: str) -> list[str]:
    return [f"`{flags}`", *(kib(sum(measure(f"{flags} --compress {level}")[2].values())) for level in ["none", "fast", "best"])]


def budget_row(flags: str, common: str = "") -> list[str]:
    report, check, _ = measure(f"{flags} {common}")
    budget, error = report.get("budget"), max(check["position"]["worst"], check["blend"]["worstMm"])
    chosen = "vertex, `f16`, 30 fps"
    if budget:
        chosen = f"{budget['mode']}, `{budget['position']}`, " + " / ".join(f"{clip['fps']:.3g}" for clip in budget["clips"]) + " fps"
    return [f"`{flags}`" if flags else "no budget", chosen, kib(report["textureBytes"]), f"{error:.2g}"]


def main() -> None:
    sizes = ["GPU KiB", "File KiB"]
    positions = [f"--position {name}" for name in ["f16", "f32", "unorm16", "unorm8", "split16", "f32bytes"]]
    positions += ["--position f16 --absolute", "--position unorm16 --range uniform"]
    table(["Flags", *sizes, "Worst mm", "RMS mm"], [position_row(flags, "--normal none") for flags in positions])
    position_bytes = measure("--normal none")[0]["textureBytes"]
    table(["`--normal`", *sizes, "Worst degrees", "RMS degrees"], [normal_row(name, position_bytes) for name in ["xyz8", "f16", "oct8", "xy8", "ag8"]])
    table(["Flags", "`none` KiB", "`fast` KiB", "`best` KiB"], [file_row(f"--container {name}") for name in ["exr", "png", "ktx2"]])
    modes = ["--mode vertex", "--mode bone", "--mode bone --position f16"]
    table(["Flags", *sizes, "Worst mm", "RMS mm"], [position_row(flags, JOINT_CLIPS) for flags in modes])
    header = ["Flags", "Chosen", "GPU KiB", "Worst mm, on and between frames"]
    table(header, [budget_row(flags) for flags in ["", "--max-error 10mm", "--max-error 2mm", "--max-error 0.5mm", "--max-bytes 4MiB"]])
    table(header, [budget_row(flags, JOINT_CLIPS) for flags in ["", "--max-error 2mm", "--max-error 0.5mm", "--max-bytes 256KiB"]])


if __name__ == "__main__":
    main()
