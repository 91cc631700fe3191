"""Writes perf.data files byte by byte. The images do not exist, so frames are named after them."""
import os
import struct
import sys

IS_BIG_ENDIAN = sys.byteorder == "big" or os.environ.get("UNDER_QEMU_USER") == "s390x"


def pack(layout, *values):
    return struct.pack((">" if IS_BIG_ENDIAN else "<") + layout, *values)


MAGIC = pack("Q", int.from_bytes(b"PERFILE2", "little"))
IP, TID, TIME, CALLCHAIN, PERIOD, IDENTIFIER = 1, 2, 4, 0x20, 0x100, 0x10000
FIELDS = IP | TID | TIME | CALLCHAIN | PERIOD | IDENTIFIER
KERNEL, USER, IN_KERNEL = 2**64 - 128, 2**64 - 512, 0xFFFFFFFF81000000
A, B, C = 0x10100, 0x20100, 0x30100
ROUND = pack("IHH", 68, 0, 8)
HOSTILE = "</script><img src=x>;\x1b[2J\n<!--"


def padded(text):
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


def event(type=0, config=0, period=100, fields=FIELDS, mark=0):
    sample_id_all = 1 << (63 - 18 if IS_BIG_ENDIAN else 18)
    return pack("IIQQQQQ", type, 128, config, period, fields, 0, sample_id_all) + pack("72xQ", mark)


def record(type, body, time=0, misc=2):
    return pack("IHH", type, misc, 32 + len(body)) + body + pack("IIQQ", 0, 0, time, 1)


def sample(stack, period=100, time=10, pid=1, tid=None, id=1):
    leaf = next(address for address in stack if address not in (KERNEL, USER))
    body = pack(f"QQIIQQQ{len(stack)}Q", id, leaf, pid, tid or pid, time, period, len(stack), *stack)
    return pack("IHH", 9, 1 if leaf >= IN_KERNEL else 2, 8 + len(body)) + body


def mmap(address, path, time=0, pid=1):
    return record(10, pack("IIQQQ24xII", pid, pid, address & ~0xFFF, 0x1000, 0, 5, 2) + padded(path), time)


def comm(name, time=0, pid=1, tid=None, is_exec=False):
    return record(3, pack("II", pid, tid or pid) + padded(name), time, 0x2000 if is_exec else 0)


def fork(pid, tid, time, parent=1):
    return record(7, pack("IIIIQ", pid, parent, tid, parent, time), time)


def lost(count):
    return record(2, pack("QQ", 1, count))


def throttle(time, stream=1, type=5):
    return record(type, pack("QQQ", time, 1, stream), time)


def unthrottle(time, stream=1):
    return throttle(time, stream, 6)


START = [comm("app"), mmap(A, "/absent/a"), mmap(B, "/absent/b"), mmap(C, "/absent/c")]
STACKS = START + [sample([B, A], 600), sample([C, B, C, B, A], 200), sample([A], 100),
                  sample([KERNEL, IN_KERNEL, IN_KERNEL + 64, USER, C, A], 100)]


ONE_EVENT = (event(),)


def write(records, events=ONE_EVENT, names=(), path="perf.data", size=None, features=0, cut=0):
    data, count = b"".join(records), len(events)
    ids = b"".join(pack("Q", i + 1) for i in range(count))
    attrs = b"".join(attr + pack("QQ", 104 + 8 * i, 8) for i, attr in enumerate(events))
    start, tail = 104 + len(ids) + len(attrs), b""
    if names:
        features |= 1 << 12
        described = pack("II", count, 128) + b"".join(
            events[i] + pack("II", 1, len(padded(name))) + padded(name) + pack("Q", i + 1)
            for i, name in enumerate(names))
        tail = pack("QQ", start + len(data) + 16, len(described)) + described
    header = MAGIC + pack("6Q16xQ24x", 104, 144, 104 + len(ids), len(attrs), start,
                                len(data) if size is None else size, features)
    whole = header + ids + attrs + data + tail
    with open(path, "wb") as out:
        out.write(whole[:len(whole) - cut])


def overwrite(offset, data):
    with open("perf.data", "r+b") as out:
        out.seek(offset)
        out.write(data)
