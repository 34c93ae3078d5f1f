"""The addresses by which other devices can reach this computer."""

import ipaddress
import socket
from contextlib import suppress

import ifaddr
from starlette.datastructures import URL

from referee.web.access import is_loopback, local_name

# Home routers hand out addresses in the first of these, and containers' bridges mostly lie in the last.
LIKELIEST_FIRST = tuple(map(ipaddress.ip_network, ("192.168.0.0/16", "10.0.0.0/8", "0.0.0.0/0")))
# An address that is reserved for examples, so only the default route leads to it.
ELSEWHERE = ("198.51.100.1", 9)


def own_addresses() -> list[str]:
    """IPv4, with the likeliest first. A virtual machine's adapter looks like a home network, but leads nowhere."""
    found = [ipaddress.IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    ranked = dict.fromkeys(str(address) for home in LIKELIEST_FIRST for address in usable if address in home)
    routed = _on_default_route()
    return sorted(ranked, key=lambda address: address != routed)


def for_other_devices(url: URL) -> URL:
    """A page that was opened on this computer goes by a name that means something else on any other."""
    if not is_loopback(url.hostname or ""):
        return url
    return url.replace(hostname=next(iter(own_addresses()), local_name()))


def _on_default_route() -> str | None:
    """Connecting a UDP socket only looks the route up. Nothing is sent."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(ELSEWHERE)
        return str(probe.getsockname()[0])
    return None
