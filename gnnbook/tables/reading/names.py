"""The names that people give to columns, and what they mean by them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import product

_THING = "node|vertex|user|person|member|paper|item|actor|character|gene|protein|name"
_SOURCES = "source|src|from|origin|orig|start|sender|init|起始|起|始|源|发送"
_TARGETS = "target|tgt|dst|dest|destination|to|end|receiver|recipient|term"
_TARGETS += "|目标|终止|终|目的|接收"
_PARTNERS = {_SOURCES: _TARGETS, "(?<=.)1$": "2", "(?<=.)a$": "b", "^u$": "v"}
_PARTNERS |= {"^head$": "tail", "^来源$": "目标"}
_END = rf"({_THING}|id)?({{}})({_THING}|节点|点|者)?(id|编号)?"
_ROLES = {
    "source": _END.format(_SOURCES),
    "target": _END.format(_TARGETS),
    "thing": _THING,
    "weight": r"(edge)?weights?|w|strength|边?权重|权值",
    "id": r"(node|vertex)?id|node|vertex|(节点)?(id|编号)|节点",
    "name": rf"({_THING}|full|first|last)?name|title|label|lable|(节点)?名称|姓名|名字",
    "label": r"(class|node)?(label|lable)s?|class|category|target|y|标签|类别|分类",
    "split": r"split|subset|set|划分|数据集",
    "sheet of edges": ".*(edge|link|边|关系).*|ties?",
    "sheet of nodes": ".*(node|vertex|vertices|节点).*",
    "total": r"(grand)?totals?|sum|合计|总计",
    "row number": r"unnamed\d*|index|row|no|(edge|link|row)id|序号",
}


def plain(name: str) -> str:
    """Without case, spaces, punctuation, or a remark in brackets."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", name)


def means(role: str, name: str) -> bool:
    return re.fullmatch(_ROLES[role], plain(name)) is not None


def having(role: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if means(role, name)]


def ends_like_an_id(name: str) -> bool:
    """user_id, userId and 学号, but not "paid"."""
    return re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$|[学编]号$", name) is not None


def pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Names that belong together, such as from_id and to_id, or gene1 and gene2."""
    by_plain = {plain(name): name for name in reversed(names)}
    exact = list(product(having("source", names), having("target", names)))
    alike = [
        (name, by_plain[partner])
        for name in names
        for word, others in _PARTNERS.items()
        for other in others.split("|")
        if (partner := re.sub(word, other, plain(name), count=1)) != plain(name)
        and partner in by_plain
    ]
    return sorted(alike + exact, key=lambda pair: pair not in exact)


def is_header(row: Sequence[str], role: str) -> bool:
    """Whether the names alone give the row away as a header."""
    if role == "nodes":
        return means("id", next(filter(None, row), ""))
    ends = having("source", row) and having("target", row)
    return bool(ends) or len(having("id", row)) >= 2
