"""请求的种类叫什么。"""
import re

from .words import printable

FS, WORK, GETADDRINFO, GETNAMEINFO, RANDOM = range(6, 11)  # uv_req_type
LOOKUPS = ("getaddrinfo", "getnameinfo")
FS_TYPES = """custom open close read write sendfile stat lstat fstat ftruncate utime futime access
    chmod fchmod fsync fdatasync unlink rmdir mkdir mkdtemp rename scandir link symlink readlink
    chown fchown realpath copyfile lchown opendir readdir closedir statfs mkstemp lutime""".split()


def identifiers(symbol: str) -> list[str]:
    """C++ 的符号里，每个名字前面写着它的长度：_ZTVN4node2fs11ReadFileJobE。"""
    found = []
    while length := re.search(r"(?<![S\d])\d+", symbol):
        end = length.end() + int(length[0])
        found.append(symbol[length.end() : end])
        symbol = symbol[end:]
    return found


def node_job(vtable: str) -> str:
    """node::crypto::DeriveBitsJob<PBKDF2Traits> 叫 crypto.PBKDF2。"""
    _, *names = identifiers(vtable)
    innermost = re.sub("(Traits|Job)$", "", names[-1])
    return f"{names[0]}.{innermost}" if len(names) > 1 else innermost


def of_work(file: str, symbol: str, offset: int) -> str:
    if file.endswith(".node"):
        return f"addon:{file}"
    if re.match(r"_ZTVN4node\d", symbol):
        return node_job(symbol)
    if symbol == "zlib":
        return symbol
    if symbol:
        return f"work:{symbol}"
    return f"work:{file}+{offset:#x}" if file else "work"


def name(request_type: int, fs_type: int, file: bytes, symbol: bytes, offset: int) -> str:
    """后三个参数是任务的来历。"""
    if request_type == FS:
        return f"fs.{FS_TYPES[fs_type] if fs_type < len(FS_TYPES) else fs_type}"
    if request_type == WORK:
        return of_work(printable(file), printable(symbol), offset)
    return {GETADDRINFO: LOOKUPS[0], GETNAMEINFO: LOOKUPS[1], RANDOM: "random"}[request_type]
