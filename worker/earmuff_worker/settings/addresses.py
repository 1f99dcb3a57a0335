"""HOST:PORT, as the options write it."""

from earmuff_worker.errors import SettingError


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.strip().rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise SettingError(f"'{address}' is not HOST:PORT")
    return host.strip("[]"), int(port)
