"""Which nodes the scene holds and in what order, once it is certain that they form trees."""

from collections.abc import Collection, Iterable, Sequence

from sightcull.errors import FormatError
from sightcull.formats.gltf.schema import Gltf
from sightcull.formats.gltf.source import look_up

NO_PARENT = -1


def scene_nodes(gltf: Gltf, left_out: Collection[int] = ()) -> tuple[list[int], list[int]]:
    """The scene's nodes, depth first, and the parent of every node in the file.

    The nodes that are `left_out` take their descendants with them.
    """
    parents = parents_of([node.children for node in gltf.nodes])
    roots = [index for index, parent in enumerate(parents) if parent == NO_PARENT]
    reached = depth_first(gltf, roots)
    if len(reached) < len(parents):
        raise FormatError(f"nodes[{_node_in_cycle(parents, reached)}]: it is its own ancestor, in a cycle")
    listed = roots if gltf.scene is None and not gltf.scenes else _listed_roots(gltf, parents, left_out)
    if listed == roots and not left_out:
        return reached, parents
    return depth_first(gltf, [index for index in listed if index not in left_out], left_out), parents


def _listed_roots(gltf: Gltf, parents: list[int], left_out: Collection[int]) -> list[int]:
    scene = gltf.scene or 0
    listed = list(dict.fromkeys(look_up(gltf.scenes, "scenes", scene, "scene").nodes))
    place = f"scenes[{scene}].nodes"
    for index in listed:
        parent = look_up(parents, "nodes", index, place)
        if parent != NO_PARENT and index not in left_out:
            raise FormatError(f"{place}: nodes[{index}] cannot be a root, as its parent is nodes[{parent}]")
    return listed


def stray_joints(gltf: Gltf, in_scene: list[int], parents: list[int]) -> list[int]:
    """The joints that the scene's skins need and the scene lacks, with their ancestors, depth first."""
    nodes = (gltf.nodes[index] for index in in_scene) if gltf.skins else ()
    skins = {node.skin for node in nodes if node.skin is not None and node.mesh is not None}
    if not skins:
        return []
    known, strays = {NO_PARENT, *in_scene}, set()
    for joint in {joint for skin in skins for joint in gltf.skins[skin].joints}:
        index = joint
        while index not in known and index not in strays:
            strays.add(index)
            index = parents[index]
    roots = sorted(index for index in strays if parents[index] not in strays)
    return [index for index in depth_first(gltf, roots, set(roots)) if index in strays]


def parents_of(children_by_node: Sequence[Iterable[int]]) -> list[int]:
    parents = [NO_PARENT] * len(children_by_node)
    for index, children in enumerate(children_by_node):
        for child in children:
            if child >= len(parents) or parents[child] != NO_PARENT:
                other = look_up(parents, "nodes", child, f"nodes[{index}].children")
                if other == index:
                    raise FormatError(f"nodes[{index}].children: nodes[{child}] is listed twice")
                raise FormatError(f"nodes[{child}]: it has two parents, nodes[{other}] and nodes[{index}]")
            parents[child] = index
    return parents


def depth_first(gltf: Gltf, roots: list[int], stops: Collection[int] = ()) -> list[int]:
    """It does not descend to the nodes in `stops`."""
    order = []
    waiting = roots[::-1]
    while waiting:
        index = waiting.pop()
        order.append(index)
        if children := gltf.nodes[index].children:
            waiting += [child for child in children[::-1] if child not in stops] if stops else children[::-1]
    return order


def _node_in_cycle(parents: list[int], reached: list[int]) -> int:
    """What no root reaches is in a cycle or hangs from one, so climbing for long enough ends inside it."""
    index = min(set(range(len(parents))).difference(reached))
    for _ in parents:
        index = parents[index]
    return index
