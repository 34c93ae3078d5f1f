"""The table's own certificate. Nobody vouches for it, so a browser warns once, and again after each renewal."""

import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from referee.records.storage.private_file import write_private

FILE = "certificate.pem"
# Browsers refuse a public certificate that lasts over 398 days, and some apply that to all.
LIFETIME = timedelta(days=390)
RENEW_BEFORE = timedelta(days=30)
# A phone's clock may be behind the table's.
BACKDATED = timedelta(days=2)


def certificate_for(state_dir: Path, host: str, now: datetime | None = None) -> Path:
    """The file with the key and the certificate, made anew if it is missing, damaged, old or not for this host."""
    path, name, now = state_dir / FILE, _general_name(host), now or datetime.now(UTC)
    names: list[x509.GeneralName] = []
    try:
        saved = path.read_bytes()
        serialization.load_pem_private_key(saved, None)
        known = x509.load_pem_x509_certificate(saved)
        if known.not_valid_before_utc <= now < known.not_valid_after_utc - RENEW_BEFORE:
            names = list(known.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
    except (OSError, TypeError, ValueError, x509.ExtensionNotFound):
        pass
    if name not in names:
        # The earlier names stay, so a laptop that goes between two networks soon keeps one certificate.
        write_private(path, _make([name, *names], now))
    return path


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())


def _make(names: list[x509.GeneralName], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Table referee")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - BACKDATED)
        .not_valid_after(now + LIFETIME)
        # Apple's systems refuse a server's certificate without these two.
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)
