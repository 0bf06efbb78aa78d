"""Turns a caller's addresses and key files into what a socket needs."""
import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import zmq
from zmq.utils import z85

from ._errors import Error

_KEY_FILE_BYTES_MAX = 65536


@dataclass(frozen=True)
class Keys:
    secret: bytes = field(repr=False)
    public: bytes
    server: bytes


class KeyFiles:
    """Read again for each connection, so that keys can be rotated under a running program."""

    def __init__(self, key: str, server_key: str) -> None:
        self._names = key, server_key
        self._keys = _keys_of(*self._names)

    def current(self) -> list[Keys]:
        """The pairings to try in turn; none without keys. If the files have gone wrong, the last that were good."""
        # A pipe can be read only once, and opening it again might wait for ever.
        if not any(os.path.exists(name) and not os.path.isfile(name) for name in self._names):
            with contextlib.suppress(Error):
                self._keys = _keys_of(*self._names)
        return self._keys


@dataclass(frozen=True)
class Endpoint:
    address: str
    keys: KeyFiles


class Servers:
    """Addresses as HOST:PORT, which are tried in turn.

    `key` is a .key file from `depthwall keygen`. Each of `server_keys` is a .pub file, 64 hex digits or "none": one for
    all, or one for each address. By default it is the public half of `key`.
    """

    def __init__(
        self,
        addresses: str | Sequence[str],
        key: str | os.PathLike[str] = "",
        server_keys: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    ) -> None:
        addresses = [addresses] if isinstance(addresses, str) else addresses
        if not addresses:
            raise Error("give the --listen address of a node or an aggregator")
        theirs = [server_keys] if isinstance(server_keys, (str, os.PathLike)) else list(server_keys) or [""]
        if len(theirs) not in (1, len(addresses)):
            raise Error("give one server key for all, or one for each address")
        self.endpoints = [
            Endpoint(_whole_address(address), KeyFiles(os.fspath(key), os.fspath(theirs[at % len(theirs)])))
            for at, address in enumerate(addresses)
        ]


def _whole_address(address: str) -> str:
    parts = re.fullmatch(r"([\w.-]*):(\d{1,5})", address, re.ASCII)
    if not parts or not 0 < int(parts[2]) < 65536:
        raise Error(f"'{address}' is not an address; write HOST:PORT")
    return f"{parts[1] or '127.0.0.1'}:{parts[2]}"


def _key_from_hex(text: str) -> bytes | None:
    return bytes.fromhex(text) if re.fullmatch("[0-9a-fA-F]{64}", text) else None


def _read_keys(path: str, kind: str, ending: str) -> list[bytes]:
    """One, or two while it is rotated."""
    try:
        with open(path, "rb") as file:
            content = file.read(_KEY_FILE_BYTES_MAX)
    except OSError as error:
        raise Error(f"cannot open the key file {path}: {error.strerror}") from None
    # A key is ASCII, so this undoes a byte order mark and UTF-16 alike.
    text = content.replace(b"\0", b"").decode("ascii", "ignore")
    words = re.sub(r"#[^\r\n]*", "", text).lower().split()
    keys = [key for word, after in itertools.pairwise(words) if word == kind and (key := _key_from_hex(after))]
    if not keys:
        raise Error(f"{path} is not a {kind} key; give the {ending} file from `depthwall keygen`")
    if len(keys) > 2:
        raise Error(f"{path} has over two keys; keep only the old and the new")
    return keys


def _keys_of(key_file: str, server_key: str) -> list[Keys]:
    if server_key == "none" or not (key_file or server_key):
        return []
    if not key_file:
        raise Error("server_keys needs key, a secret key that the server allows")
    if _key_from_hex(key_file):
        raise Error("key takes a file's name, not the secret itself")
    if not zmq.has("curve"):
        raise Error("this ZeroMQ was built without CURVE, so it cannot use keys")
    secrets = _read_keys(key_file, "secret", ".key")
    servers = []
    if server_key:
        servers = [written] if (written := _key_from_hex(server_key)) else _read_keys(server_key, "public", ".pub")
    keys = []
    for secret in secrets:
        public = z85.decode(zmq.curve_public(z85.encode(secret)))  # type: ignore[no-untyped-call]
        keys += [Keys(secret, public, server) for server in servers or [public]]
    return keys
