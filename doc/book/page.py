"""书的一页。站内的地址都以 / 开头，写出时才换成相对地址，这样书放在哪里都能打开。"""
import re
from dataclasses import dataclass
from html import escape

# 正文里一节的标题：级别、锚点、文字。
SECTION = re.compile(r'<h(\d) id="([^"]*)" class="section[^>]*>(.*?)</h\1>')


@dataclass
class Page:
    url: str
    title: str
    html: str
    origin: str  # 页面有问题时，该去改哪个文件
    style: str = "reference"


def link(url: str, label: str, attributes: str = "") -> str:
    return f'<a href="{url}"{attributes}>{escape(label)}</a>'
