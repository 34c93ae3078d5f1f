"""The wizard and "Score a recording" in Chromium, at phone size."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.gridfinder import find_grid
from referee.records.storage.calibrations import Calibrations
from tests.table.waiting import eventually
from tests.web.guided import NoCamera, SlowCamera, colors_saved, save_kitchen_and_garden, served
from tests.web.wizard.hands import with_arm


@pytest.fixture(autouse=True)
def quick_hands(monkeypatch):
    monkeypatch.setattr("referee.web.wizard.camera_steps.LAID_SECONDS", 0.1)


def tap(page, name, role="button"):
    page.get_by_role(role, name=name, exact=isinstance(name, str)).click()


def choose(page, label, *files):
    page.get_by_label(label).set_input_files(files)


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def drag(page, corner, across, down):
    page.get_by_role("button", name=corner).hover()
    box = page.get_by_role("button", name=corner).bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down, steps=3)
    expect(page.get_by_role("img", name="Magnified corner")).to_be_visible()
    page.mouse.up()


def test_kiwis_are_calibrated_live_in_five_taps_and_a_video_is_then_refereed(
    open_page, calibration_of, images, tmp_path
):
    photos = calibration_of("kiwis-3")
    camera = SlowCamera(photos.empty.image // 5)
    with served(tmp_path, camera) as (live, http):
        page = open_page(str(http.base_url))
        sees(page, "Just play Flying Kiwis")
        tap(page, "Flying Kiwis")
        sees(page, "too dark")
        camera.image = photos.empty.image
        sees(page, "That looks good.")
        tap(page, "The box is empty")
        sees(page, "Do the lines fit?")
        tap(page, "They fit")
        sees(page, "Ready for the first colour.")
        camera.image = with_arm(photos.samples["pink"].image)
        sees(page, "Hands away")
        for color in ("pink", "yellow", "green"):
            camera.image = photos.samples[color].image
            sees(page, f"Got {color}!")
        tap(page, "That’s all")
        sees(page, "Green lands in")
        tap(page, "Save")
        sees(page, "My table is saved!")
        saved = Calibrations(tmp_path).current("kiwis")
        assert (list(saved.samples), saved.corners) == (["pink", "yellow", "green"], None)

        tap(page, "Back to the calibrations")
        tap(page, "Redo a step of My table")
        tap(page, "Grid")
        drag(page, "Top left corner", -30, -20)
        drag(page, "Top left corner", 31, 20)
        tap(page, "More rows")
        tap(page, "Fewer rows")
        tap(page, "They fit")
        tap(page, "Redo or remove pink")
        sees(page, "Ready for pink.")
        camera.image = photos.samples["pink"].image
        page.get_by_label("Name of yellow").fill("<b>gold</b>")
        sees(page, "Pink lands in")
        tap(page, "Test the sound")
        tap(page, "Save")
        sees(page, "My table is saved!")
        saved = Calibrations(tmp_path).current("kiwis")
        assert np.abs(np.subtract(saved.corners, find_grid(photos.empty.image).corners)).max() < 6
        assert live.ask(lambda flow: flow.table.colors).result() == ["pink", "<b>gold</b>", "green"]

        live.ask(lambda flow: flow.lend_camera(600))
        tap(page, "Score a recording", "link")
        choose(page, "Choose photos or a video", images / "kiwis-3" / "video.mp4")
        expect(page.locator("#banner h2")).to_have_text("Flying kiwis! <b>gold</b> wins.")
        assert page.locator("#banner .figure").bounding_box()["width"] > 30
        expect(page.locator(".crate.winning")).to_have_count(4)
        sees(page, "Green lands in A4.")


def test_splash_is_calibrated_from_photos_and_others_are_then_refereed(open_page, images, tmp_path):
    folder = images / "splash-1" / "calibration"
    with served(tmp_path) as (_, http):
        page = open_page(f"{http.base_url}/score")
        tap(page, "Splish Splash Catapult")
        sees(page, "needs a calibration first")
        tap(page, "Calibrate", "link")
        sees(page, "Photograph the bare table")
        choose(page, "Choose a photo", folder / "empty.jpg")
        choose(page, "Add photos", *(folder / f"{name}.jpg" for name in ("empty", "red", "blue", "purple")))
        sees(page, "No balloons can be seen in empty.jpg")
        expect(page.get_by_label("Name of")).to_have_count(3)
        tap(page, "Redo or remove blue")
        choose(page, "Choose a photo", folder / "red.jpg")
        sees(page, "look alike")
        tap(page, "Keep it")
        tap(page, "That’s all")
        sees(page, "Now the rabbits")
        choose(page, "Choose a photo", folder / "rabbit.jpg")
        sees(page, "I count 7.")
        tap(page, "That’s all")
        choose(page, "Try a photo", images / "splash-1" / "stills" / "002.jpg")
        sees(page, "Purple touches a rabbit.")
        page.get_by_label("Save it as").fill("Café")
        tap(page, "Save")
        sees(page, "Café is saved!")

        tap(page, "Score a recording", "link")
        choose(page, "Choose photos or a video", *sorted((images / "splash-1" / "stills").iterdir())[:3])
        expect(page.locator("#banner h2")).to_have_text(re.compile("Player 2 wins"))
        expect(page.locator(".score")).to_have_text(["0 balloons", "1 balloon"])
        sees(page, "Score another")


def test_nothing_is_lost_to_a_second_device_another_step_or_a_reload(open_page, calibration_of, images, tmp_path):
    save_kitchen_and_garden(tmp_path, photos := calibration_of("kiwis-3"))
    with served(tmp_path, SlowCamera(photos.empty.image)) as (_, http):
        page = open_page(f"{http.base_url}/calibrate")
        page.set_viewport_size({"width": 360, "height": 640})
        tap(page, "Redo a step of Kitchen")
        tap(page, "Use photos")
        sees(page, "Try a photo")
        name = page.get_by_label("Save it as")
        page.evaluate("scrollTo(0, 0)")
        expect(name).to_be_in_viewport(ratio=1)
        name.fill("Garden")
        http.post("/api/wizard", json={"game": "kiwis", "name": "Garden"})
        tap(page, "Grid")
        drag(page, "Top left corner", 2, 0)
        tap(page, "Colours")
        sees(page, "Add photos")
        page.reload()
        sees(page, "Take one photo for each colour.")

        page.goto(f"{http.base_url}/calibrate")
        tap(page, "Flying Kiwis")
        choose(page, "Use a photo", images / "kiwis-3" / "calibration" / "pink.jpg")
        tap(page, "They fit")
        sees(page, "Is the box empty?")
        page.get_by_role("dialog").get_by_role("button", name="Retake").click()
        tap(page, "Leave the wizard")
        tap(page, "Leave")
        tap(page, re.compile("Carry on Kitchen"))
        expect(name).to_have_value("Garden")
        tap(page, "Save")
        tap(page, "Choose another name")
        name.fill("Copy")
        tap(page, "Save")
        sees(page, "Copy is saved!")
        assert colors_saved(tmp_path) == {"Copy": ["pink"], "Garden": ["blue"], "Kitchen": ["pink"]}
        assert Calibrations(tmp_path).load("kiwis", "Copy").corners


def test_the_wizard_notices_a_late_camera_and_drops_nothing_unasked(open_page, calibration_of, images, tmp_path):
    save_kitchen_and_garden(tmp_path, photos := calibration_of("kiwis-3"))
    with served(tmp_path, NoCamera()) as (live, http):
        eventually(lambda: live.capture.health().problem)
        page = open_page(f"{http.base_url}/calibrate")
        tap(page, "Redo a step of Kitchen")
        tap(page, "Grid")
        drag(page, "Top left corner", 2, 0)
        tap(page, "Retake")
        choose(page, "Choose a photo", images / "kiwis-3" / "calibration" / "empty.jpg")
        tap(page, "Keep it")
        tap(page, "Retake")
        sees(page, "Photograph the empty box")
        live.capture.use(SlowCamera(photos.empty.image))
        sees(page, "That looks good.")

        tap(page, "Check")
        page.get_by_label("Name of pink").fill(" ")
        tap(page, "Save")
        expect(page.locator(".color input:invalid")).to_have_value(" ")
        page.get_by_label("Name of pink").fill("rose")
        tap(page, "Save")
        sees(page, "Another calibration is still the chosen one.")
    store = Calibrations(tmp_path)
    assert (colors_saved(tmp_path)["Kitchen"], store.current_name("kiwis")) == (["rose"], "Garden")
    assert store.load("kiwis", "Kitchen").corners


def test_a_failed_upload_is_tried_again_and_one_that_is_lost_is_a_doubt(open_page, calibration_of, images, tmp_path):
    Calibrations(tmp_path).save("Kitchen", calibration_of("kiwis-3"))
    stills = [images / "kiwis-3" / "stills" / f"00{number}.jpg" for number in (0, 2, 3)]
    with served(tmp_path) as (_, http):
        page = open_page(f"{http.base_url}/score")
        sees(page, "a photo before the first throw")
        page.get_by_label("Green plays").uncheck()
        page.get_by_label("Taking turns").check()
        for learn in (True, False):
            page.get_by_label("Another box").set_checked(learn)
            expect(page.get_by_label("Taking turns")).to_be_checked()
        expect(page.get_by_label("Green plays")).not_to_be_checked()

        page.route("**/*name=002.jpg*", lambda route: route.abort(), times=1)
        page.route("**/*name=003.jpg*", lambda route: route.fulfill(status=413))
        choose(page, "Choose photos or a video", *stills)
        sees(page, "Without 003.jpg")
        page.reload()
        expect(page.get_by_text("Left out")).to_have_text(["Left out: 003.jpg did not arrive."])
        expect(page.locator("#banner h2")).to_have_text(re.compile(r"\?$"))
        expect(page.locator(".score").filter(has_text="1")).to_have_text(["1 point"])


def test_stack_heights_are_filled_in_for_one_photo_of_a_finished_game(open_page, calibration_of, images, tmp_path):
    Calibrations(tmp_path).save("Kitchen", calibration_of("kiwis-3"))
    Calibrations(tmp_path).save("Porch", calibration_of("kiwis-6"))
    with served(tmp_path) as (_, http):
        page = open_page(f"{http.base_url}/calibrate")
        tap(page, "Use Kitchen for Flying Kiwis")
        expect(page.get_by_label("Use Kitchen")).to_have_attribute("aria-pressed", "true")
        sees(page, "Saved calibrations")
        tap(page, "Delete Porch")
        tap(page, "Delete")
        expect(page.get_by_label("Use Porch")).to_have_count(0)

        tap(page, re.compile("Score a recording"), "link")
        for color in ("Green", "Blue"):
            page.get_by_label(f"{color} plays").uncheck()
        sees(page, "Who won?")
        choose(page, "Choose photos or a video", sorted((images / "kiwis-3" / "stills").iterdir())[-1])
        sees(page, "Are the stacks right?")
        expect(page.locator(".score")).to_have_text(["4 points", "3 points"])
        for crate, height in {"A1": 2, "A2": 4, "C2": 2, "C3": 3}.items():
            tap(page, re.compile(f"^{crate}:"))
            for count in range(2, height + 1):
                tap(page, "One kiwi more")
                expect(page.locator("output")).to_have_text(str(count))
            sees(page, "Lift the stack")
            tap(page, "Done")
        tap(page, "Yes")
        expect(page.locator("#banner h2")).to_have_text(re.compile("^Yellow wins"))
        page.reload()
        expect(page.locator(".score")).to_have_text(["6 points", "8 points"])
        sees(page, "Yellow wins")
        assert http.get("/api/game").status_code == 404
