"""Turns a graph into launch actions. The launch files share their arguments through this."""

import inspect
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnShutdown
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from audioloc_ros.errors import InputError
from audioloc_ros.ros.graph import COMMON, REFUSED, Arguments, Graph
from audioloc_ros.ros.launch_scope import SHARED_PARAMETERS, Scope, read_scope
from audioloc_ros.ros.middleware import stay_on_this_machine

RESPAWN_DELAY_S = 0.1
SWITCH = ["true", "false", "True", "False"]


def describe(make_graph: Callable[[dict[str, Any], Scope], Graph], own: Arguments) -> LaunchDescription:
    """A launch description, from a function that makes the graph from the arguments' values and the scope."""
    arguments = {**own, **COMMON}

    def forget_namesakes(context: Any) -> list[Any]:
        """The including file's own `rviz` or `namespace` is not meant for us. Its clock is."""
        foreign = (arguments.keys() & context.launch_configurations.keys()) - {"use_sim_time", *_passed(context)}
        for name in foreign:
            del context.launch_configurations[name]
        text = f"audioloc ignores what its include does not pass: {', '.join(sorted(foreign))}"
        return [LogInfo(msg=text)] if foreign else []

    def start(context: Any) -> list[Any]:
        texts = {name: context.launch_configurations[name] for name in arguments}
        values = {
            name: text.lower() == "true" if arguments[name][0] in SWITCH else text for name, text in texts.items()
        }
        try:
            scope = read_scope(context.launch_configurations)
            # They are in the graph now. Passed on too, they would undo what keeps a simulation from a motor.
            context.launch_configurations.pop(SHARED_PARAMETERS, None)
            return _actions(make_graph(values, scope), values, scope.namespace)
        except OSError as error:
            raise InputError(str(error)) from error

    declarations = [
        DeclareLaunchArgument(
            name, default_value=default, description=text, choices=SWITCH if default in SWITCH else None
        )
        for name, (default, text) in arguments.items()
    ]
    # The group keeps our defaults and deletions from the including file.
    steps = [OpaqueFunction(function=forget_namesakes), *declarations, OpaqueFunction(function=start)]
    return LaunchDescription([GroupAction(steps)])


def _passed(context: Any) -> list[str]:
    """The names that our include passes; `ros2 launch` makes one too. With no include, all that are set.

    launch mixes them with the including file's, and shows the include nowhere but among those that it is visiting.
    """
    for caller in inspect.stack(0):
        for value in caller.frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                names = (normalize_to_list_of_substitutions(name) for name, _ in value.launch_arguments)
                return [perform_substitutions(context, name) for name in names]
    return list(context.launch_configurations)


def _actions(graph: Graph, values: dict[str, Any], namespace: str) -> list[Any]:
    drawn, environment = values["rviz"] or values["markers"], dict(os.environ)
    optional = {"markers": drawn, "camera": values["camera"], "listener": values["listen"]}
    optional |= {"separator": values["listen"] or values["hri"], "voices": values["hri"]}
    graph = graph.only(values["nodes"]).plus(*filter(optional.get, optional)).recording(values["record"])
    if graph.local:
        stay_on_this_machine(environment)
    # It outlives each node but not the launch, so a stopped head respawns stopped and the next launch starts afresh.
    folder = tempfile.TemporaryDirectory(prefix="audioloc-")
    stop_file = graph.config.head.stop_file or str(Path(folder.name, "head-stopped"))
    graph = replace(graph, config=graph.config.changed(head={"stop_file": stop_file}))
    # Ours and not the user's file: it has been checked, and ROS cannot read an empty list or one like [0, 0.1].
    parameters = Path(folder.name, "parameters.yaml")
    parameters.write_text(graph.parameter_file(namespace), encoding="utf-8")
    actions = [RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))]
    for names in graph.processes(values["one_process"]):
        actions.append(
            Node(
                package="audioloc",
                executable=names[0] if len(names) == 1 else "together",
                arguments=list(names) if len(names) > 1 else None,
                namespace=f"/{namespace}",
                parameters=[str(parameters)],
                env=environment,
                output="screen",
                respawn=values["respawn"] and "recorder" not in names,  # It would find its bag taken.
                respawn_delay=RESPAWN_DELAY_S,
                on_exit=_stop_if_refused,
            )
        )
    return actions + (_viewers(graph, values, namespace, environment) if drawn else [])


def _stop_if_refused(event: Any, _: Any) -> None:
    if event.returncode == REFUSED:
        raise InputError(f"{event.process_name} cannot start; its own message is above")


def _viewers(graph: Graph, values: dict[str, Any], namespace: str, environment: dict[str, str]) -> list[Any]:
    resources = Path(get_package_share_directory("audioloc"), "resource")
    frames, wanted = graph.config.markers, dict[str, Any]()
    clock = {"use_sim_time": graph.sim_time}
    if not frames.uses_tf:
        # Its name, topic and frames stay apart from a robot's, even in that robot's own namespace.
        model = {
            "robot_description": (resources / "head.urdf").read_text(encoding="utf-8"),
            "frame_prefix": f"{namespace}/markers/".lstrip("/"),
        }
        wanted["robot_state_publisher"] = {
            "name": "head_model",
            "parameters": [clock, model],
            "remappings": [("robot_description", "markers/robot_description")],
        }
    if values["rviz"]:
        layout = ["-d", str(resources / "audioloc.rviz"), "-f", frames.base_frame_id]
        wanted["rviz2"] = {"arguments": layout, "parameters": [clock]}
    return [
        Node(package=name, executable=name, namespace=f"/{namespace}", env=environment, **options)
        if name in get_packages_with_prefixes()
        else LogInfo(msg=f"{name} is not installed, so it is left out")
        for name, options in wanted.items()
    ]
