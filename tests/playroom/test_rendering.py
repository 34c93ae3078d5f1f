"""The short cuts in the ray caster and the sensor give the picture that the long way gives."""

import shutil

import numpy as np
import pytest

from fixtures.playroom.geometry import pose
from fixtures.playroom.rendering.camera import Camera
from fixtures.playroom.rendering.lights import room_lights
from fixtures.playroom.rendering.renderer import Renderer
from fixtures.playroom.rendering.scene import Finish, Scene, Shape
from fixtures.playroom.rendering.sensor import Sensor

CAMERA = Camera((320, 192), distance=500, span=240, tilt=0.2, bearing=0, roll=0, aim=np.zeros(2), barrel=0)
GAINS = np.ones(3)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_only_what_moved_is_drawn_again_and_nothing_is_left_behind(monkeypatch):
    # Loading code that was built with -ffast-math would change the arithmetic of every later test in this process.
    monkeypatch.setattr("fixtures.playroom.rendering.renderer.COMPILE", ("cc", "-shared", "-fPIC"))
    scene, lights = Scene(), room_lights(np.random.default_rng(0))
    grey, red = (Finish.all_over(scene.add_print(np.full((4, 4, 3), ink)), 40, 0) for ink in (150, (230, 20, 20)))
    scene.add(Shape.BLOCK, (900, 900, 5), grey, pose((0, 0, -5)), casts_shadow=False)
    tile = scene.add(Shape.TILE, (18, 18, 1), red, pose((-120, 40, 12)), bend=0.1)
    renderer = Renderer(scene, CAMERA, lights)
    sensor, long_way = (Sensor(np.random.default_rng(1), CAMERA.size) for _ in range(2))
    poses = scene.poses()
    for place in [(-120, 40, 12), (0, 0, 12)]:
        poses[:, tile] = pose(place)
        light = renderer.draw(poses)
        quick, slow = sensor.develop_changes(light, GAINS, renderer.redrawn), long_way.develop(light, GAINS)
    assert 0 < renderer.redrawn.mean() < 0.5
    assert np.abs(quick.astype(int) - slow).max() <= 2
    assert quick[96, 160, 0] > 2 * int(quick[96, 160, 1])
    assert np.abs(light - Renderer(scene, CAMERA, lights).draw(poses))[:, :130].max() < 0.01
