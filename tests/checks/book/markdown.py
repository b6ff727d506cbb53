"""用 cmark 读每个 Markdown 文件：书里排得出来的，代码托管网站上也得排得出来。"""
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from doc.book import faults
from doc.book.manuscript import read_text

GENERATED = ("build", "work")
# 在这两种节点里还看得到的标记，就是没有生效的。
LEFT_OVER = {
    "text": (r"\*\*|\*[^\s*][^*]*(?<!\s)\*", "这里的星号不是强调。紧挨着汉字的标点要放到星号外面，例如 **粗体**：文字"),
    "html_block": (r"\*\*|`", "HTML 块里的 Markdown 不生效。summary 里用 <code>，它后面要空一行"),
}


def check(path: Path) -> None:
    source = read_text(path).replace("\\*", "..")
    tree = subprocess.run(
        ["cmark", "--to", "xml", "--sourcepos"],
        input=source,
        text=True,
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    line = "1"
    for node in ElementTree.fromstring(tree).iter():
        line = node.get("sourcepos", line).partition(":")[0]
        pattern, advice = LEFT_OVER.get(node.tag.partition("}")[2], ("(?!)", ""))
        if re.search(pattern, re.sub("<!--.*?-->", "", node.text or "")):
            faults.report(f"{path}:{line}", advice)


for page in sorted(Path().rglob("*.md")):
    if page.parts[0] not in GENERATED:
        check(page)
faults.exit_if_any()
