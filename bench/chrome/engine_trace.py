#!/usr/bin/env python3
"""Prints 104 MB of Chrome's JSON as a game engine writes it: thread by thread, each slice when it ends."""

import random

SLICE = '{"pid":100,"tid":%d,"ts":%.3f,"ph":"X","cat":"engine","name":"%s","dur":%.3f,"args":{%s}},'


def main() -> None:
    chance = random.Random(1)
    print('{"traceEvents":[')
    for tid in range(1, 9):
        now = 1000.0
        for frame in range(12_000):
            start = now
            for _ in range(8):
                length = chance.randrange(1000, 90_000) / 1000
                name = f"System{chance.randrange(200)}::update"
                print(SLICE % (tid, now + 1, name, length, f'"frame":{frame}'))
                now += length + 2
            print(SLICE % (tid, start, "frame", now - start, ""))
            now += 5
    print('{"ph":"M","name":"process_name","pid":100,"args":{"name":"g"}}]}')


if __name__ == "__main__":
    main()
