"""What the page draws."""
import json
import math

import pytest

from browser_harness import until
from harness import ROOT, joint, loose, part, script
from operating_harness import serve_game
from scene_harness import Scene, box, png
from test_import import imported
from test_network import WEB

WIDTH, HEIGHT = 480, 270
MARKUP = "<img src=x onerror=alert(1)>"
DIAMOND = "v 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n" + "".join(
    f"f {side} {side % 4 + 1} {tip}\n" for side in (1, 2, 3, 4) for tip in (5, 6)
)
# With the share of a 10 by 10 square that each covers, seen along Z.
SHAPES = [
    ({"shape": "box"}, 1),
    ({"shape": "sphere"}, math.pi / 4),
    ({"shape": "cylinder", "rotation": [90, 0, 0]}, math.pi / 4),
    ({"shape": "cone"}, 1 / 2),
    ({"shape": "capsule", "size": [5, 10, 5]}, 1 / 4 + math.pi / 16),
    ({"shape": "wedge", "rotation": [0, 90, 0]}, 1 / 2),
    ({"class": "MeshPart", "collisionMesh": "diamond.obj", "collisionFidelity": "hull"}, 1 / 2),
    ({"transparency": 1}, 0),
]


def look_from_afar(browser, eye, pitch, span):
    """From 400 studs, with a lens that shows `span` of them from top to bottom. The panels are left out."""
    degrees = math.degrees(2 * math.atan(span / 2 / 400))
    browser.ask(f"void (viewer.camera.ownFieldOfView = {degrees}, viewer.camera.put({[*eye, 0, pitch]}))")
    browser.tap("KeyH")
    picture = browser.picture()
    browser.tap("KeyH")
    return picture


def count(picture, matches):
    return sum(matches(*pixel) for pixel in picture.getdata())


def is_red(red, green, blue):
    return red > 1.25 * max(green, blue)


def test_it_draws_shapes_paint_shadows_ropes_and_overlays_and_names_stay_text(browser, serve, tmp_path):
    (tmp_path / "diamond.obj").write_text(DIAMOND)
    places = [(i % 4 * 14 - 21, 1007 - i // 4 * 14) for i in range(len(SHAPES))]
    objects = [{**part(MARKUP, [10, 10, 10], [x, y, 0], color="#ff0000"), **more}
               for (x, y), (more, _) in zip(places, SHAPES)]
    objects += [
        {"class": "Terrain", "name": "Ground", "size": [200, 8, 200], "resolution": 21},
        part("Roof", [20, 1, 20], [-20, 12, 0], color="#808080"),
        loose("Crate", [8, 8, 8], [20, 4, 10]),
        part("Hook", [1, 1, 1], [0, 2010, 0], transparency=1),
        loose("Bob", [1, 1, 1], [0, 1995, 0], transparency=1),
        joint("Rope", "Hook", "Bob", length=15),
        loose("Top", [8, 8, 8], [60, 20, 30], shape="sphere", gravityScale=0, angularVelocity=[0, 3, 0]),
        {"class": "Folder", "name": "Scores", "attributes": {MARKUP: 2, "__proto__": 1}},
        script('workspace:find("Ground"):paint({ x = 40, z = -30, radius = 22, material = "snow" })'),
    ]
    (tmp_path / "world.json").write_text(json.dumps({"version": 1, "objects": objects}))
    site = serve("--world", tmp_path / "world.json", *WEB).site
    browser.visit(site)
    until(lambda: browser.ask("client.instances.some((each) => each.getMesh()) && named('Crate').resting"))
    picture, scale = look_from_afar(browser, [0, 1000, 400], 0, 36), HEIGHT / 36
    for (x, y), (shape, share) in zip(places, SHAPES):
        left, top = WIDTH / 2 + (x - 7) * scale, HEIGHT / 2 - (y - 1000 + 7) * scale
        cell = picture.crop((left, top, left + 14 * scale, top + 14 * scale))
        assert count(cell, is_red) / (10 * scale) ** 2 == pytest.approx(share, rel=0.1), shape

    browser.mouse("Pressed", WIDTH / 2 + 7 * scale, HEIGHT / 2 + 7 * scale)
    browser.mouse("Released", WIDTH / 2 + 7 * scale, HEIGHT / 2 + 7 * scale)
    assert MARKUP in browser.text("inspector") and "diamond.obj" in browser.text("inspector")
    assert browser.text("boards").split() == ["Scores", "__proto__", "1", *MARKUP.split(), "2"]
    assert browser.ask("document.images.length") == 1
    browser.find_element("id", "close").click()
    assert not browser.find_element("id", "inspector").is_displayed()

    def brown(red, green, blue):
        return red > blue

    rope = count(look_from_afar(browser, [0, 2002.5, 400], 0, 18), brown)
    assert rope == pytest.approx(15 * 0.24 * (HEIGHT / 18) ** 2, rel=0.3)
    browser.tap("Digit2")
    assert count(look_from_afar(browser, [0, 2002.5, 400], 0, 18), brown) > 2 * rope

    def from_above():
        picture = look_from_afar(browser, [0, 400, 0], -90, HEIGHT / 2)
        return lambda x, z: picture.getpixel((WIDTH / 2 + 2 * x, HEIGHT / 2 + 2 * z))

    plain = from_above()
    assert min(plain(40, -30)) > 200 and plain(-60, 30)[1] > 1.1 * max(plain(-60, 30)[::2])
    browser.ask("void (viewer.camera.range = 400)")
    browser.tap("Digit1")
    browser.tap("Digit4")
    shaded = from_above()
    assert shaded(20, 10)[2] > 1.3 * shaded(20, 10)[0] and is_red(*shaded(63, 31))
    assert sum(shaded(-3, -9)) < 0.85 * sum(shaded(-3, 25))
    assert browser.errors() == []


def test_ten_thousand_parts_take_a_few_draw_calls_and_a_spectator_flies(browser, serve, tmp_path):
    source = """for i = 0, 9999 do
        workspace:add("Part", { position = Vector3.new(i % 100 * 5, 1, i // 100 * 5), size = Vector3.one,
            color = ("#%06x"):format(i * 1600), material = i % 2 == 0 and "wood" or "metal" })
    end"""
    site = serve_game(serve, tmp_path, *WEB, lua=source).site
    browser.visit(site, "camera=0,9000,0,0,80")
    until(lambda: "10001 parts" in browser.text("status"))
    until(lambda: browser.ask("viewer.stage.renderer.info.render.triangles") > 12 * 10000)
    assert browser.ask("viewer.stage.renderer.info.render.calls") <= 3 and browser.errors() == []

    browser.key("KeyD", True)
    until(lambda: browser.ask("viewer.camera.eye.x") > 5)
    browser.key("KeyD", False)
    for kind, x in [("Pressed", 300), ("Moved", 350), ("Moved", 400), ("Released", 400)]:
        browser.mouse(kind, x, 200)
    until(lambda: browser.ask("viewer.camera.ahead().x") > 0.02)
    assert browser.text("inspected") == "" and browser.ask("viewer.camera.eye.y") == 9000


@pytest.mark.parametrize("example", ["cannon", "level_2d", "projectile", "wrecking_ball"])
def test_an_example_opens_with_its_subject_in_view(browser, serve, example):
    browser.visit(serve("--world", ROOT / f"configs/examples/{example}.json", *WEB).site)
    places = """[...viewer.scene.world.solids]
        .filter((part) => !part.properties.anchored || part.name === 'Mark').map((part) =>
        viewer.camera.eye.clone().fromArray(part.pose).sub(viewer.camera.eye).project(viewer.stage.camera).toArray())"""

    def share_in_view():
        seen = [max(map(abs, place)) < 1 for place in browser.ask(places)]
        return sum(seen) / max(len(seen), 1)

    until(lambda: share_in_view() > 0.8, 20)


def test_it_draws_imported_art_with_its_texture_and_follows_a_new_export(browser, serve, tmp_path):
    def export(top):
        scene = Scene()
        picture = png([top * 8] * 4 + [[0, 0, 255] * 8] * 4, color_type=2)
        scene.node("Sign", mesh=scene.mesh(box(), picture=picture), scale=[5.6, 5.6, 1], translation=[0, 280, 0])
        imported(tmp_path, scene, "--studs")

    def pixel(y):
        return look_from_afar(browser, [0, 1000, 400], 0, 30).getpixel((WIDTH // 2, HEIGHT // 2 + y))[:3]
    export([255, 0, 0])
    server = serve_game(serve, tmp_path, *WEB, "--reload", objects=[{"class": "Include", "file": "level.json"}])
    browser.resize(WIDTH, HEIGHT)
    browser.visit(server.site)
    until(lambda: is_red(*pixel(-45)))
    red, green, blue = pixel(45)
    assert is_red(blue, green, red)
    export([0, 255, 0])
    until(lambda: is_red(*(pixel(-45)[i] for i in (1, 0, 2))))
    assert browser.errors() == []
