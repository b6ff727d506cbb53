"""--js 记下的出处：一个请求来自哪个路由、哪一行代码。写它的是 js/requests.cjs。"""
from functools import cache
from typing import NamedTuple, Optional

from .kinds import LOOKUPS
from .model import Pool
from .words import printable


class Site(NamedTuple):
    route: Optional[str]  # GET /users/:id
    site: Optional[str]  # /srv/app.js:9


def family(kind: str) -> str:
    if kind in LOOKUPS:
        return "lookup"
    if kind.startswith(("addon:", "work:")):
        return "addon"
    return kind.partition(".")[0]


def parsed(caller: bytes, kind: str) -> Optional[Site]:
    """同步的 crypto 调用也会说出出处，却不提交请求；被别类的请求捡去的，不算数。"""
    announced, _, rest = caller.partition(b"\n")
    site, _, route = rest.rpartition(b"\n")
    if announced != family(kind).encode() or not (route or site):
        return None
    return Site(printable(route) or None, printable(site) or None)


def of_requests(pool: Pool) -> list[Optional[Site]]:
    """每个请求一项，不知道的是 None。没有用 --js，就是空的。"""
    if not any(pool.callers):
        return []

    @cache
    def site(caller: int, kind: int) -> Optional[Site]:
        return parsed(pool.callers[caller], pool.kinds[kind])

    return list(map(site, pool.caller, pool.kind))
