"""Runs a module as `python -m` would. Every look-up and connection is reported, and fails before it is made."""

import runpy
import socket
import sys

LISTENING = (None, "0.0.0.0", "127.0.0.1")


def refuse_contact(event, arguments):
    looks_up = event.startswith(("socket.getaddrinfo", "socket.gethostby")) and arguments[0] not in LISTENING
    connects = event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX
    if looks_up or connects:
        print("Tried to contact", arguments, flush=True)
        raise OSError("There is no network in this test.")


if __name__ == "__main__":
    sys.addaudithook(refuse_contact)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
