"""--js 记下的出处：一个请求来自哪个路由、哪一行代码。写它的是 js/requests.cjs。"""
from typing import NamedTuple, Optional

from .kinds import LOOKUPS
from .model import Pool
from .words import printable

STALE = "?"  # 上下文里的那个 HTTP 请求，早已经回复了


class Site(NamedTuple):
    route: Optional[str]  # GET /users/:id
    site: Optional[str]  # /srv/app.js:9


Sites = dict[tuple[int, int], Optional[Site]]  # （出处，种类）→ 哪里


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


def without_doubtful_routes(found: Sites) -> Sites:
    """一行代码用过早已回复的请求的上下文，就可能总在用别人的，它的路由一概不信。"""
    doubted = {(kind, at.site) for (_, kind), at in found.items() if at and at.route == STALE}
    trusted = dict(found)
    for (caller, kind), at in found.items():
        if at and (kind, at.site) in doubted:
            trusted[caller, kind] = Site(None, at.site) if at.site else None
    return trusted


def of_requests(pool: Pool) -> list[Optional[Site]]:
    """每个请求一项，不知道的是 None。没有用 --js，就是空的。"""
    if not any(pool.callers):
        return []
    found = {
        (caller, kind): parsed(pool.callers[caller], pool.kinds[kind])
        for caller, kind in set(zip(pool.caller, pool.kind))
    }
    trusted = without_doubtful_routes(found)
    return [trusted[pair] for pair in zip(pool.caller, pool.kind)]
