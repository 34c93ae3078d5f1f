"""Publishes the events to an MQTT broker, and tells Home Assistant about them. All waiting is on paho's own thread."""

import json
import logging
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import get_args

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from referee import __version__
from referee.language import tr
from referee.rules.log import Observation
from referee.settings import MqttSettings

log = logging.getLogger(__name__)

# These say how things stand, so each also has a topic of its own that the broker keeps for whoever comes later.
RETAINED = ("phase", "result")
EVENT_TYPES = (*(call.type for call in get_args(Observation)), "doubt", "correction", "result", "phase", "pause")
# Seconds of silence after which the broker is asked whether it is still there.
KEEPALIVE_SECONDS = 20
# The longest wait between two tries to reach a broker that is away.
RETRY_SECONDS = 10
# How long stopping waits for the broker to take "offline".
GOODBYE_SECONDS = 1.0


class MqttPublisher:
    def __init__(self, settings: MqttSettings) -> None:
        self._settings, self._availability = settings, f"{settings.topic}/availability"
        self._result = f"{settings.topic}/result"
        # An empty message makes the broker drop what it kept, which may be the result of a game deleted meanwhile.
        self._latest = {self._result: ""}
        self._has_complained = False
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.will_set(self._availability, "offline", retain=True)
        client.reconnect_delay_set(1, RETRY_SECONDS)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._greet(reason)
        client.on_connect_fail = lambda *_: self._complain("it does not answer")

    def start(self) -> None:
        self._client.connect_async(self._settings.host, self._settings.port, KEEPALIVE_SECONDS)
        self._client.loop_start()

    def stop(self) -> None:
        with suppress(RuntimeError, ValueError):  # It is not connected.
            self._client.publish(self._availability, "offline", retain=True).wait_for_publish(GOODBYE_SECONDS)
        self._client.disconnect()

    def publish(self, message: Mapping[str, object]) -> None:
        """While the broker is away, events are dropped: lights must not cheer a win of ten minutes ago."""
        text, topic = json.dumps(message), self._settings.topic
        if is_state := message["type"] in RETAINED:
            self._latest[f"{topic}/{message['type']}"] = text
        if self._client.is_connected():
            self._client.publish(f"{topic}/events", text)
            if is_state:
                self._client.publish(f"{topic}/{message['type']}", text, retain=True)

    def forget(self, games: Collection[int]) -> None:
        """A result names the winners, so it goes with its game."""
        if (kept := self._latest[self._result]) and json.loads(kept)["game_id"] in games:
            self._latest[self._result] = ""
            self._client.publish(self._result, "", retain=True)

    def _greet(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            return self._complain(str(reason))
        self._has_complained = False
        for topic, text in {**self._discovery(), **self._latest, self._availability: "online"}.items():
            self._client.publish(topic, text, retain=True)
        return None

    def _complain(self, cause: str) -> None:
        if not self._has_complained:
            log.warning("Cannot use the MQTT broker %s (%s); check [mqtt] in the settings.", self._settings.host, cause)
        self._has_complained = True

    def _discovery(self) -> dict[str, str]:
        topic, prefix = self._settings.topic, self._settings.discovery_prefix
        node = re.sub(r"[^A-Za-z0-9_-]", "_", topic)
        entities: dict[tuple[str, str], dict[str, object]] = {
            ("sensor", "phase"): {"name": tr("Phase"), "value_template": "{{ value_json.phase }}"},
            ("sensor", "result"): {
                "name": tr("Winner"),
                "value_template": "{{ value_json.names | join(', ') if value else '' }}",
                "json_attributes_topic": f"{topic}/result",
            },
            ("event", "events"): {
                "name": tr("Call"),
                "event_types": EVENT_TYPES,
                "value_template": "{{ dict(value_json, event_type=value_json.type) | to_json }}",
            },
        }
        device = {"identifiers": [node], "name": tr("Table referee"), "sw_version": __version__}
        shared = {"availability_topic": self._availability, "device": device}
        return {
            f"{prefix}/{kind}/{node}/{name}/config": json.dumps(
                {**entity, **shared, "unique_id": f"{node}_{name}", "state_topic": f"{topic}/{name}"}
            )
            for (kind, name), entity in entities.items()
            if prefix
        }
