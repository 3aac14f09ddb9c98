"""Prints docs/reference.md: scripts/run python scripts/reference.py > docs/reference.md"""

import json
import math
import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

from audioloc_ros.config import Config
from audioloc_ros.ros import graph, topics

ROOT = Path(__file__).parents[1]
INTRODUCTION = """# Reference

Generated from the source by `scripts/run python scripts/reference.py > docs/reference.md`.

Names are relative to the namespace. Angles are in radians, positive to the left (REP 103). `base_link` is what the
head turns on, and `head_link` turns with the microphones.
"""
ON_TOPICS = """Publishers are reliable. Subscribers adapt within a second to a best-effort or volatile publisher. A node
that falls behind on a stream skips what is stamped over 0.5 s before the newest message, and says so.
The queues of percepts and tracks hold 100 steps, so keep a chunk of audio under 3.2 s, or its first steps are lost.
"""
ON_NODES = """`ros2 run audioloc NODE` runs one node, and `ros2 run audioloc together NODE...` several in one process. A
live parameter takes `ros2 param set` at once; the others are read-only. A node that refuses its settings exits with
status 2, which ends a launch.

A parameter file is read as rcl reads it: sections of one name are merged, a later value wins, and sections for other
nodes or namespaces are passed over. Beyond rcl, a bare `head:` holds in every namespace, and a misspelt name is
refused. A command with no namespace takes the file's only one. In `robot.launch.py`, `use_sim_time` for any node holds
for all, since they compare stamps; the commands ignore it.
"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines)


def type_name(kind):
    return f"`{kind.__module__.split('.')[0]}/{kind.__name__}`"


def declared(kind, *modules):
    found = [value for module in modules for value in vars(module).values() if isinstance(value, kind)]
    return list({value.name: value for value in found}.values())


def setting_row(entry):
    spec = entry.metadata["spec"]
    allowed = ", ".join(f"`{choice}`" for choice in spec.choices if choice)
    if math.isfinite(spec.high - spec.low):
        allowed = f"{spec.low:g} to {spec.high:g}"
    default = f"`{json.dumps(entry.default)}`"
    return [f"`{entry.name}`", default, f"{allowed} {spec.unit}".strip(), "yes" if spec.live else "", spec.description]


def node_section(name, module):
    yield f"### {name}\n\n{graph.NODES[name]}\n"
    if entries := fields(getattr(Config(), name)):
        yield table(["Parameter", "Default", "Values", "Live", "Meaning"], map(setting_row, entries))
    if services := declared(topics.Service, module):
        rows = [[f"`{name}/{each.name}`", type_name(each.type), each.description] for each in services]
        yield table(["Service", "Type", "Meaning"], rows)


def sections():
    modules = {name: import_module(f"audioloc_ros.nodes.{name}") for name in graph.NODES}
    yield INTRODUCTION
    yield "## Launch arguments\n"
    for title, arguments in (("All three files", graph.COMMON), ("Robot", graph.ROBOT), ("Replay", graph.REPLAY)):
        rows = [[f"`{name}`", default and f"`{default}`", text] for name, (default, text) in arguments.items()]
        yield table([title, "Default", "Meaning"], rows)
    yield f"## Topics\n\n{ON_TOPICS}"
    rows = [
        [
            f"`{each.name}`",
            type_name(each.type),
            "latched" if each.latched else "stream" * each.skips,
            each.description,
        ]
        for each in declared(topics.Topic, topics, *modules.values())
    ]
    yield table(["Topic", "Type", "Kind", "Meaning"], rows)
    yield f"## Nodes\n\n{ON_NODES}"
    for name, module in modules.items():
        yield from node_section(name, module)
    yield "## Messages and services\n"
    for path in sorted([*ROOT.glob("msg/*.msg"), *ROOT.glob("srv/*.srv")]):
        definition = re.sub(r"\n\n+", "\n", path.read_text(encoding="utf-8"))
        yield f"### {path.name}\n\n```\n{definition}```\n"


print(*sections(), sep="\n", end="")
