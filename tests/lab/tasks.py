"""Tasks for the tests to give to workers, which import them by name."""

import os


def die(turn):
    os._exit(1)


def take_turns(count, turn):
    for _ in range(count):
        turn.hand_back()


def go_on_until_ended(folder, turn):
    (folder / "began").touch()
    try:
        while True:
            turn.give_way()
    finally:
        (folder / "ended").touch()
