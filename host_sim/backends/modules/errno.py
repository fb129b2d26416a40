"""The `errno` module. The numbers are the Pico's; those of Windows and macOS differ."""

_NUMBER_BY_NAME = {
    "EPERM": 1,
    "ENOENT": 2,
    "EIO": 5,
    "EBADF": 9,
    "EAGAIN": 11,
    "ENOMEM": 12,
    "EACCES": 13,
    "EEXIST": 17,
    "ENODEV": 19,
    "EISDIR": 21,
    "EINVAL": 22,
    "EOPNOTSUPP": 95,
    "EADDRINUSE": 98,
    "ECONNABORTED": 103,
    "ECONNRESET": 104,
    "ENOBUFS": 105,
    "ENOTCONN": 107,
    "ETIMEDOUT": 110,
    "ECONNREFUSED": 111,
    "EHOSTUNREACH": 113,
    "EALREADY": 114,
    "EINPROGRESS": 115,
}
# A Pico raises these too, but its errno module has no names for them.
_UNEXPORTED_NUMBER_BY_NAME = {"ENOSPC": 28, "ENOTEMPTY": 39}
_NAME_BY_NUMBER = {number: name for name, number in _NUMBER_BY_NAME.items()}
ERRNO_ATTRIBUTES = _NUMBER_BY_NAME | {"errorcode": _NAME_BY_NUMBER}


def create_os_error(name: str) -> OSError:
    """Return the error `name` as on a Pico: a plain OSError whose one argument is the number."""
    return set_errno(OSError((_NUMBER_BY_NAME | _UNEXPORTED_NUMBER_BY_NAME)[name]))


def set_errno(error: OSError) -> OSError:
    """Set `errno` on an `error` such as OSError(2), so that it prints as "[Errno 2] ENOENT"."""
    if len(error.args) == 1 and isinstance(error.args[0], int):
        error.errno = error.args[0]
        if error.errno in _NAME_BY_NUMBER:
            error.strerror = _NAME_BY_NUMBER[error.errno]
    return error
