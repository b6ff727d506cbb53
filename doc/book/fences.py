"""文稿里的各种代码块排成什么样：命令、输出、源码的片段。"""
from html import escape

from . import blocks, csource, faults, lookup, results, snippets, stories
from .manuscript import Fence
from .page import link
from .scope import Scope
from .site import Site


def output(fence: Fence, text: str, scope: Scope, site: Site) -> str:
    command = fence.command
    if result := results.load(scope.document).get(command):
        body = stories.Story(result, f"story{fence.number}", scope, site).html()
        return blocks.frame(body, "output story", escape(command), command)
    return blocks.frame(blocks.terminal(text), f"{fence.kind} text", escape(command), command)


def snippet(fence: Fence, code: str, scope: Scope, site: Site) -> str:
    html, caption = escape(code), ""
    if program := snippets.program_of(fence):
        html, caption = csource.highlight(code), link(site.show(program), str(program))
    elif quoted := snippets.quoted(scope.document, fence, scope.stages):
        stage, file = scope.stages[quoted[0].stage], quoted[0].file
        html = lookup.highlight(stage, file, blocks.plain_comments(code))
        url = f"{stage.source_url(file)}#l{quoted[0].line:05}"
        caption = link(url, str(stage.files[file].path))
    return blocks.figure(blocks.rows(html), "snippet c", caption)


def html(fence: Fence, scope: Scope, site: Site) -> str:
    code = "\n".join(fence.lines)
    if fence.kind and not code.removeprefix(fence.prompt).strip():
        verb = "snippets" if fence.kind == "snippet" else "outputs"
        faults.report(scope.document.at(fence.number), f"代码块是空的；运行 make {verb}")
    if fence.kind == "snippet":
        return snippet(fence, code, scope, site)
    if fence.kind:
        return output(fence, code.removeprefix(fence.prompt).removeprefix("\n"), scope, site)
    if fence.language == "sh" or code.startswith("$ "):
        return blocks.shell(code)
    text = lookup.highlight(scope.stage, "", code) if fence.language == "c" else escape(code)
    return blocks.figure(blocks.rows(text), escape(fence.language))
