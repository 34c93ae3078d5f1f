"""A real mosquitto on loopback."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from referee.settings import MqttSettings
from tests.table.scripted import PINK_SQUARE
from tests.table.waiting import eventually
from tests.web.conftest import serve  # noqa: F401

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")


@contextmanager
def broker(folder, port):
    """Gives everything that a new subscriber hears."""
    (config := folder / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    heard, client = [], Client(CallbackAPIVersion.VERSION2)
    client.on_connect = lambda *_: client.subscribe("#")
    client.on_message = lambda _client, _data, message: heard.append((message.topic, message.payload.decode()))
    with subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: is_listening(port))
            client.connect("127.0.0.1", port)
            client.loop_start()
            yield heard
        finally:
            client.disconnect()
            process.kill()


def retained(port):
    """The broker sends what it has kept before any new message."""
    heard, client = {}, Client(CallbackAPIVersion.VERSION2)
    client.on_connect = lambda *_: (client.subscribe("#"), client.publish("last", "word"))
    client.on_message = lambda _client, _data, message: heard.update({message.topic: message.payload.decode()})
    client.connect("127.0.0.1", port)
    while "last" not in heard:
        client.loop()
    client.disconnect()
    return heard


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def win(table):
    table.http.post("/api/game", json={"game": "kiwis", "names": {"pink": "Zoë"}})
    table.tables["kiwis"].table.show(*PINK_SQUARE)
    return eventually(lambda: table.http.get("/api/game").json()["result"])


@pytest.mark.skipif(not MOSQUITTO, reason="needs mosquitto")
def test_play_goes_on_with_a_hung_broker_and_one_that_comes_back_is_told_everything(serve, tmp_path):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as hung:
        port = hung.getsockname()[1]
        table = serve(mqtt=MqttSettings(host="127.0.0.1", port=port, topic="home/table 1"))
        with hung.accept()[0]:
            assert win(table)["winners"] == ["pink"]
    with broker(tmp_path, port) as heard:
        eventually(lambda: ("home/table 1/availability", "online") in heard)
        kept = {topic: json.loads(text) for topic, text in heard if text != "online"}
        assert "home/table 1/events" not in kept, "an old win must not flash the lights"
        assert (kept["home/table 1/result"]["names"], kept["home/table 1/phase"]["phase"]) == (["Zoë"], "over")
        found = kept["homeassistant/event/home_table_1/events/config"]
        assert found["availability_topic"] == "home/table 1/availability"
        assert kept["homeassistant/sensor/home_table_1/result/config"]["state_topic"] == "home/table 1/result"

        win(table)
        eventually(lambda: sum(topic.endswith("/phase") and "over" in text for topic, text in heard) == 2)
        events = [json.loads(text) for topic, text in heard if topic == found["state_topic"]]
        assert "Zoë" in json.loads(retained(port)["home/table 1/result"])["names"]
        table.http.delete("/api/games")
        eventually(lambda: ("home/table 1/result", "") in heard)
        assert "home/table 1/result" not in retained(port)
        table.stop()
        eventually(lambda: ("home/table 1/availability", "offline") in heard)
    assert [event["type"] for event in events] == ["phase", *["landed"] * 4, "result", "phase"]
    assert {event["type"] for event in events} < set(found["event_types"])
    assert events[-2]["rgb"] == [205, 95, 140]
