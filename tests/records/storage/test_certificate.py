import ssl
import stat
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from referee.records.storage.certificate import certificate_for

TODAY = datetime(2030, 1, 1, tzinfo=UTC)


def made(folder, host="192.168.1.9", days=0):
    path = certificate_for(folder, host, TODAY + timedelta(days))
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
    return x509.load_pem_x509_certificate(path.read_bytes())


@pytest.mark.parametrize(("days", "kept"), [(0, True), (350, True), (370, False), (-400, False)])
def test_it_is_kept_until_it_is_nearly_over_or_the_clock_was_wrong(tmp_path, days, kept):
    first, then = made(tmp_path), made(tmp_path, days=days)
    assert (then == first) == kept
    assert then.not_valid_before_utc < TODAY + timedelta(days) < then.not_valid_after_utc
    assert then.not_valid_after_utc - then.not_valid_before_utc < timedelta(398)


def test_a_new_address_is_added_to_the_earlier_ones(tmp_path):
    home, cafe = made(tmp_path), made(tmp_path, "table.local")
    assert home != cafe == made(tmp_path)


@pytest.mark.parametrize("part", [slice(0), slice(300), slice(200, None)])
def test_a_damaged_file_is_replaced_by_a_private_one(tmp_path, part):
    first, path = made(tmp_path), tmp_path / "certificate.pem"
    path.write_bytes(path.read_bytes()[part])
    assert made(tmp_path) != first
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 or sys.platform == "win32"
