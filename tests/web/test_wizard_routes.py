"""The routes behind the wizard and "Score a recording", with the mistakes that users make."""

import re

from referee.errors import RefereeError
from referee.records.storage.calibrations import Calibrations
from referee.records.storage.games import party_link
from referee.records.storage.keys import Keys
from tests.table.waiting import eventually
from tests.web.guided import SlowCamera, colors_saved, save_kitchen_and_garden, served

BROWSER = {"Accept": "text/html"}
KEYS = Keys(owner="o" * 22)


def refusal(answer):
    assert 400 <= answer.status_code < 500
    return answer.json()["detail"]


def begin(http, **start):
    """Opens a draft of kiwis, which every later request then names."""
    draft = http.post("/api/wizard", json={"game": "kiwis", **start}).json()["draft"]
    http.params = {"draft": draft["id"]}
    return draft


def scored(http, id):
    http.post(f"/api/recordings/{id}/score")
    return eventually(lambda: (found := http.get(f"/api/recordings/{id}").json())["state"] == "done" and found)


def test_only_an_owners_browser_is_led_to_the_wizard_and_only_until_it_asks_to_play(tmp_path):
    with served(tmp_path, keys=KEYS) as (_, http):
        link = KEYS.for_party(party_link(tmp_path))
        owner, guest = ({**BROWSER, "Authorization": f"Bearer {key}"} for key in (KEYS.owner, link))
        assert http.get("/", headers=owner).headers["location"] == "/calibrate"
        assert http.get("/", headers=guest).status_code == 200
        assert http.get("/", params={"key": KEYS.owner}).status_code == 200
        http.cookies.clear()
        for path in http.get("/openapi.json").json()["paths"]:
            if any(word in path for word in ("wizard", "calibrations", "recordings")):
                statuses = {http.request(method, path, headers=guest).status_code for method in ("GET", "POST", "PUT")}
                assert statuses <= {403, 405}, path
        assert [http.get(path, headers=owner).status_code for path in ("/?play", "/")] == [200, 200]
    with served(tmp_path, learning=True) as (_, http):
        assert http.get("/", headers=BROWSER).status_code == 200


def test_bad_input_loses_nothing_and_an_abandoned_wizard_changes_nothing(tmp_path, calibration_of):
    photos = calibration_of("kiwis-3")
    Calibrations(tmp_path).save("Kitchen", photos)
    with served(tmp_path, SlowCamera(photos.empty.image), max_upload_mb=1) as (live, http):

        def upload(step, data, name="mine.jpg"):
            return http.post(f"/api/uploads/wizard/{step}", params={"name": name}, content=data)

        assert "no longer open" in refusal(http.get("/api/wizard/alike", params={"draft": "lost"}))
        begin(http, name="Kitchen")
        draft = http.delete("/api/wizard/colors/2").json()["draft"]
        for answer, complaint in [
            (upload("colors", b"words", "notes.txt"), "notes.txt is damaged or is not a photo"),
            (upload("colors", photos.empty.jpeg[:9000]), "truncated"),
            (upload("colors", bytes(2**20 + 1)), "over the limit"),
            (upload("colors", photos.empty.jpeg), "no kiwi in mine.jpg"),
            (upload("rabbits", photos.empty.jpeg), "no rabbits"),
            (http.put("/api/wizard/grid", json={"rows": 4, "cols": 4, "corners": [[0, 0]] * 4}), "out of order"),
            (http.put("/api/wizard/colors/2", json={"name": "gold"}), "removed"),
            (http.post("/api/calibrations", json={"name": " "}), "name cannot be used"),
            (http.post("/api/calibrations/choose", json={"game": "kiwis", "name": "Porch"}), "choose from Kitchen"),
        ]:
            assert complaint in refusal(answer)
        assert http.get("/api/wizard").json()["draft"] == draft

        eventually(lambda: live.frame)
        http.post("/api/wizard/look", json={"step": "colors"})
        assert live.ask(lambda flow: flow.camera_lent).result()
        assert http.delete("/api/wizard").json() == {"draft": None}
        assert live.ask(lambda flow: (flow.camera_lent, len(flow.table.colors))).result() == (False, 4)
        assert Calibrations(tmp_path).current("kiwis") == photos


def test_one_devices_save_never_takes_anothers_draft_or_work(tmp_path, calibration_of):
    save_kitchen_and_garden(tmp_path, calibration_of("kiwis-3"))
    with served(tmp_path) as (_, http):
        phone, tablet, laptop = (
            {"draft": http.post("/api/wizard", json={"game": "kiwis", "name": name}).json()["draft"].get("id")}
            for name in ("Kitchen", "Kitchen", "Garden")
        )
        careful = {"name": "Kitchen"}
        assert http.post("/api/calibrations", params=laptop, json=careful).status_code == 409
        http.put("/api/wizard/colors/1", params=phone, json={"name": "rose"})
        assert http.post("/api/calibrations", params=phone, json=careful).status_code == 200
        assert http.post("/api/calibrations", params=tablet, json=careful).status_code == 409
        assert http.post("/api/calibrations", params=laptop, json={"name": "Porch"}).status_code == 200
        assert colors_saved(tmp_path) == {"Garden": ["blue"], "Kitchen": ["rose"], "Porch": ["blue"]}


def test_a_draft_that_fails_its_self_test_stays_unsaved_but_a_new_name_always_works(
    tmp_path, calibration_of, monkeypatch
):
    def fail(calibration):
        raise RefereeError("blue.jpg cannot be read back; take it again.")

    monkeypatch.setattr("referee.web.wizard.session.check_calibration", fail)
    save_kitchen_and_garden(tmp_path, photos := calibration_of("kiwis-3"))
    with served(tmp_path) as (_, http):
        begin(http, name="Kitchen")
        http.post("/api/uploads/wizard/colors", params={"name": "blue.jpg"}, content=photos.samples["blue"].jpeg)
        assert "take it again" in refusal(http.post("/api/calibrations", json={"name": "Kitchen"}))
        assert colors_saved(tmp_path)["Kitchen"] == ["pink"]
        http.delete("/api/wizard/colors/2")
        http.put("/api/wizard/colors/1", json={"name": "rose"})
        assert http.post("/api/calibrations", json={"name": "Kitchen"}).status_code == 200


def test_refusals_speak_of_nothing_but_what_is_on_the_page(tmp_path, calibration_of):
    save_kitchen_and_garden(tmp_path, photos := calibration_of("kiwis-3"))
    (tmp_path / "uploads").write_text("in the way")
    with served(tmp_path) as (_, http):

        def upload(step, photo):
            return http.post(f"/api/uploads/wizard/{step}", params={"name": "mine.jpg"}, content=photo.jpeg)

        begin(http, name="Kitchen")
        answers = [upload("colors", photos.empty), upload("colors", photos.samples["pink"])]
        answers.append(upload("check", calibration_of("splash-1").empty))
        assert upload("empty", calibration_of("splash-1").empty).status_code == 200
        answers += [http.get("/api/wizard/alike"), http.put("/api/wizard/grid", json={"rows": 99})]
        answers.append(http.post("/api/recordings", json={"setup": {"game": "kiwis"}, "files": []}))
        for answer in answers:
            assert not re.search(r"--|\bnew\b|/|\0|  ", refusal(answer))
        assert "lay a few kiwis flat" in refusal(answers[0])


def test_what_was_learned_in_play_can_be_saved(tmp_path, calibration_of):
    photos = calibration_of("kiwis-3")
    camera = SlowCamera(photos.empty.image)
    with served(tmp_path, camera) as (live, http):
        start = {"game": "kiwis", "learned": True}
        assert "No kiwi has been learned" in refusal(http.post("/api/wizard", json=start))
        eventually(lambda: live.ask(lambda flow: flow.view_timer.view.clear).result())
        camera.image = photos.samples["blue"].image
        eventually(lambda: http.get("/api/wizard").json()["games"]["kiwis"]["learned"])
        assert [color["name"] for color in begin(http, learned=True)["colors"]] == ["blue"]
        assert http.post("/api/calibrations", json={"name": "Learned"}).json() == {"chosen": True, "in_use": True}
        assert http.get("/api/wizard").json()["games"]["kiwis"]["current"] == "Learned"


def test_photos_are_scored_by_learning_and_a_refused_file_costs_no_other(tmp_path, calibration_of):
    photos = calibration_of("kiwis-3")
    names = ["notes.txt", "Küche/1.JPG", "cut.jpg", "game.mp4", "2.jpg"]
    with served(tmp_path) as (_, http):

        def announce(game, files):
            return http.post("/api/recordings", json={"setup": {"game": game}, "files": files})

        assert "needs a calibration" in refusal(announce("splash", names))
        assert "at most 200" in refusal(announce("kiwis", ["1.jpg"] * 201))
        id = announce("kiwis", names).json()["id"]

        def upload(name, data):
            place = {"name": name, "position": [*names, name].index(name)}
            return http.post(f"/api/uploads/recordings/{id}", params=place, content=data)

        assert "nothing to score" in refusal(http.post(f"/api/recordings/{id}/score"))
        assert refusal(upload("notes.txt", b"words")).startswith("notes.txt")
        assert upload("Küche/1.JPG", photos.empty.jpeg).status_code == 204
        assert refusal(upload("cut.jpg", photos.empty.jpeg[:9000])).startswith("cut.jpg is truncated")
        assert "either photos or one video" in refusal(upload("game.mp4", b""))
        assert upload("2.jpg", photos.samples["blue"].jpeg).status_code == 204
        assert "not among" in refusal(upload("3.jpg", photos.empty.jpeg))
        verdict = scored(http, id)
        assert (verdict["learning"], verdict["rounds"][0]["scores"]) == (True, {"blue": 4})
        assert verdict["rounds"][0]["result"]["provisional"] and verdict["left_out"][1].startswith("cut.jpg is")
        assert not any((tmp_path / "uploads").iterdir())

        round = f"/api/recordings/{id}/rounds/0"
        call = {"type": "landed", "cell": [0, 0], "color": "BLUE"}
        added = http.post(f"{round}/corrections", json={"type": "insert", "call": call}).json()["rounds"][0]
        assert (added["scores"], added["can_undo"]) == ({"blue": 5}, True)
        assert http.post(f"{round}/undo").json()["rounds"][0]["scores"] == {"blue": 4}
        assert "no such round" in refusal(http.post(f"/api/recordings/{id}/rounds/-1/undo"))
        http.delete(f"/api/recordings/{id}")
        assert "no longer kept" in refusal(http.get(f"/api/recordings/{id}"))
