"""A real-time scene engine in which a frame costs what can be seen, not what exists.

The public API is what this module and the modules of `sightcull.adapters` export, and nothing else.
"""

from sightcull.app.show import show
from sightcull.assets.clip import Clip
from sightcull.assets.levels import Level
from sightcull.assets.map_shape import MapShape
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box, plane, sphere
from sightcull.assets.texture import Texture
from sightcull.assets.tiles.tileset import Tileset
from sightcull.bake.collection import bake_levels
from sightcull.bake.report import BakedLevel, BakedModel, BakeReport
from sightcull.cull.boxes import cull_boxes
from sightcull.cull.index import Index2D, Index3D
from sightcull.cull.occluders import Occluders
from sightcull.cull.shadow_volume import ShadowVolume, shadow_volume
from sightcull.errors import (
    FormatError,
    GpuError,
    RemovedNodeError,
    SightcullError,
    SightcullWarning,
    StaleFrameError,
    ThreadGuardError,
)
from sightcull.formats.limits import Limits
from sightcull.geometry.vectors import Quat, Vec2, Vec3
from sightcull.geometry.view import View
from sightcull.lod.importance import importance
from sightcull.lod.planner import plan_levels
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.animation.animator import Animator
from sightcull.scene.batch_processor import BatchProcessor
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling, Reason
from sightcull.scene.drawables import Billboard, Model
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.flat.polygon import Polygon
from sightcull.scene.flat.sprite import Sprite
from sightcull.scene.flat.tile_layer import TileLayer
from sightcull.scene.frame import Frame
from sightcull.scene.frame_stats import FrameStats
from sightcull.scene.lights import PointLight, SpotLight, SunLight
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.picking import Hit
from sightcull.scene.scene import Scene
from sightcull.scene.screens.texture import CameraTexture
from sightcull.scene.stepping.conduct import ProcessGroup
from sightcull.scene.stepping.input import Input
from sightcull.scene.stepping.signals import Signal
from sightcull.scene.timer import Timer

__version__ = "0.1.0"

__all__ = [
    "Animator",
    "BakeReport",
    "BakedLevel",
    "BakedModel",
    "BatchProcessor",
    "Billboard",
    "Camera2D",
    "Camera3D",
    "CameraTexture",
    "Clip",
    "Culling",
    "FormatError",
    "Frame",
    "FrameStats",
    "GpuError",
    "Hit",
    "Index2D",
    "Index3D",
    "Input",
    "Label",
    "Level",
    "Limits",
    "MapShape",
    "Material",
    "Mesh",
    "Model",
    "Node",
    "Node2D",
    "Node3D",
    "Nodes",
    "Occluders",
    "PointLight",
    "Polygon",
    "ProcessGroup",
    "Quat",
    "Reason",
    "RemovedNodeError",
    "RenderStats",
    "Renderer",
    "Scene",
    "ShadowVolume",
    "SightcullError",
    "SightcullWarning",
    "Signal",
    "SpotLight",
    "Sprite",
    "StaleFrameError",
    "SunLight",
    "Texture",
    "ThreadGuardError",
    "TileLayer",
    "Tileset",
    "Timer",
    "Vec2",
    "Vec3",
    "View",
    "bake_levels",
    "box",
    "cull_boxes",
    "importance",
    "plan_levels",
    "plane",
    "shadow_volume",
    "show",
    "sphere",
]
