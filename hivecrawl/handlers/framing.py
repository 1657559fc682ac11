"""From an HTTP/1 answer that a browser would load to one that any parser takes.

aiohttp and h11 each refuse other flaws, and neither can be told to take them all.
"""

import re

LONGEST_HEAD = 256 * 1024  # as in Chromium

_TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_TEXT = rb"[^\0\n\x0b\x0c\r]*"
_SOUND_HEAD = re.compile(
    rb"HTTP/1\.[01] [1-9]\d\d(?: %b)?\r\n(?:%b:%b\r\n)*\r\n" % (_TEXT, _TOKEN, _TEXT)
)
_START = re.compile(rb"(?is)\s*+.{0,4}?HTTP")
_STATUS = re.compile(rb"(?is)\s*+.{0,4}?HTTP(/1\.0)?\S*[ \t]+([1-9]\d\d)(?!\d)")
_HEAD_END = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"(%b)[ \t]*:(.*)" % _TOKEN)
_FOLD = re.compile(rb"\n[ \t]+")
_FRAMING = re.compile(rb"(?i)\r\n(content-length|transfer-encoding):[ \t]*([^\r]*)")
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,16})[ \t]*(?:;.*)?\r?\n")
_SPACES = bytes.maketrans(b"\0\x0b\x0c", b"   ")
_LONGEST_NUMBER = 18  # digits


class _MalformedError(ValueError):
    pass


class ResponseNormaliser:
    """One request's answer. It does no I/O."""

    def __init__(self, to_head_request: bool = False) -> None:
        self.is_doubtful = False  # then the connection must not serve another request
        self.has_surplus = False  # bytes came after its end
        self.error = ""
        self._has_no_body = to_head_request
        self._step = self._head
        self._unread = bytearray()  # an unfinished head or line
        self._room = LONGEST_HEAD  # for heads, interim ones included, and trailers
        self._left = 0  # of the body or the chunk

    def feed(self, data: bytes) -> bytes:
        """What to give the parser for these bytes. If `error` is set then, nothing will follow."""
        mended: list[bytes] = []
        at = 0
        try:
            while at < len(data) and not self.error:
                at = self._step(data, at, mended)
        except _MalformedError as error:
            self.error, self.is_doubtful = f"the answer is malformed: {error}", True
        return b"".join(mended)

    # Each step reads `data` from `at`, adds to `mended`, and returns how far it got.

    def _head(self, data: bytes, at: int, mended: list[bytes]) -> int:
        unread, known = self._unread, len(self._unread)
        if not known and data[at] in b"\r\n":  # left over from the last answer
            self._spend(1)
            self.is_doubtful = True
            return at + 1
        if known or not (end := _HEAD_END.search(data, at)):
            unread += data[at:]
            if len(unread) >= 16 and not _START.match(unread, 0, 16):
                raise _MalformedError("it is not HTTP")
            if not (end := _HEAD_END.search(unread, max(known - 2, 0))):
                self._spend(len(data) - at)
                return len(data)
            head = bytes(unread[: end.end()])
            unread.clear()
        else:
            head = data[at : end.end()]
        used = len(head) - known
        self._spend(used)
        if not _SOUND_HEAD.fullmatch(head):
            head, self.is_doubtful = _mended_head(head), True
        if not head.startswith(b"1", len(b"HTTP/1.1 ")):  # an interim answer tells us nothing
            mended.append(self._framed(head))
        return at + used

    def _framed(self, head: bytes) -> bytes:
        """Choose how the body ends (RFC 9112, 6.3), and have the head name only that way."""
        stated = [(name.lower(), value.lower().rstrip()) for name, value in _FRAMING.findall(head)]
        framing, status = _framing(stated), int(head[9:12])
        if stated != framing:
            lines = b"".join(b"%b: %b\r\n" % (name.title(), value) for name, value in framing)
            head, self.is_doubtful = _FRAMING.sub(b"", head)[:-2] + lines + b"\r\n", True
        value = framing[0][1] if framing else None
        if self._has_no_body or status in (204, 304):
            self.is_doubtful |= status == 204 and value not in (None, b"0")
            self._step = self._surplus
        elif value is None:
            self._step = self._until_closed
        elif value == b"chunked":
            self._step = self._chunk_size
        else:
            self._left = int(value)
            self._step = self._counted if self._left else self._surplus
        return head

    def _until_closed(self, data: bytes, at: int, mended: list[bytes]) -> int:
        mended.append(data[at:])
        return len(data)

    def _counted(self, data: bytes, at: int, mended: list[bytes]) -> int:
        mended.append(part := data[at : at + self._left])
        self._left -= len(part)
        if not self._left:
            self._step = self._surplus
        return at + len(part)

    def _chunk_size(self, data: bytes, at: int, mended: list[bytes]) -> int:
        line, at = self._line(data, at)
        if line:
            if not (size := _CHUNK_SIZE.fullmatch(line)):
                raise _MalformedError("a chunk has no size")
            self._left = int(size[1], 16)
            self._step = self._chunk if self._left else self._trailer
        return at

    def _chunk(self, data: bytes, at: int, mended: list[bytes]) -> int:
        part = data[at : at + self._left]
        mended += (b"%x\r\n" % len(part), part, b"\r\n")
        self._left -= len(part)
        if not self._left:
            self._step = self._chunk_end
        return at + len(part)

    def _chunk_end(self, data: bytes, at: int, mended: list[bytes]) -> int:
        line, at = self._line(data, at)
        if line:
            if line not in (b"\r\n", b"\n"):
                raise _MalformedError("a chunk is longer than it says")
            self._step = self._chunk_size
        return at

    def _trailer(self, data: bytes, at: int, mended: list[bytes]) -> int:
        line, at = self._line(data, at)
        if line in (b"\r\n", b"\n"):
            mended.append(b"0\r\n\r\n")
            self._step = self._surplus
        else:
            self._spend(len(line))
        return at

    def _surplus(self, data: bytes, at: int, mended: list[bytes]) -> int:
        self.is_doubtful = self.has_surplus = True
        return len(data)

    def _line(self, data: bytes, at: int) -> tuple[bytes, int]:
        """Empty until the line is whole."""
        end = data.find(b"\n", at) + 1
        if end and not self._unread:
            return data[at:end], end
        self._unread += data[at : end or None]
        if len(self._unread) > LONGEST_HEAD:
            raise _MalformedError("a line between its chunks does not end")
        if not end:
            return b"", len(data)
        line = bytes(self._unread)
        self._unread.clear()
        return line, end

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise _MalformedError(f"its headers are over {LONGEST_HEAD // 1024} KiB")


def _mended_head(head: bytes) -> bytes:
    """Like Chromium, join folded lines and pass over those that are no header."""
    if not (status := _STATUS.match(head)):
        raise _MalformedError("it has no status" if _START.match(head) else "it is not HTTP")
    lines = b"\n".join(head[status.end() :].translate(_SPACES).splitlines()[1:])
    fields = filter(None, map(_FIELD.fullmatch, _FOLD.sub(b" ", lines.lstrip()).split(b"\n")))
    first = b"HTTP%b %b \r\n" % (status[1] or b"/1.1", status[2])
    return first + b"".join(b"%b: %b\r\n" % (f[1], f[2].strip()) for f in fields) + b"\r\n"


def _framing(stated: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """The one header that counts, or none if the body ends with the connection."""
    values = {(name, value.strip()) for name, listed in stated for value in listed.split(b",")}
    if (chunked := (b"transfer-encoding", b"chunked")) in values:
        return [chunked]
    lengths = {
        value.lstrip(b"0") or b"0" if value.isdigit() else value
        for name, value in values
        if name == b"content-length"
    }
    if len(lengths) > 1:
        raise _MalformedError("its Content-Lengths differ")
    numbers = [length for length in lengths if length.isdigit()]
    if numbers and len(numbers[0]) > _LONGEST_NUMBER:
        raise _MalformedError("its Content-Length is absurd")
    return [(b"content-length", number) for number in numbers]
