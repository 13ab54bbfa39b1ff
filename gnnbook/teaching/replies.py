"""What a notebook says to its reader, in the language of the notebook's edition."""

CHINESE = {
    "Not written yet: there is no result to check.": "还没有作答：没有可检查的结果。",
    "Correct on all {count} graphs.": "在全部 {count} 个图上都正确。",
    "Not yet. The smallest graph on which it goes wrong is {graph}:": (
        "还不对。出错的图中，最小的是“{graph}”："
    ),
    "Your function failed with {error}": "你的函数报错了：{error}",
    "That was in {function}, on line {line}:": "出错位置：{function}，第 {line} 行：",
    "Your function returned None. Is a `return` missing?": (
        "你的函数返回了 None。是不是漏写了 `return`？"
    ),
    "Your result must be a tensor of real numbers, and this {kind} is not one.": (
        "结果应当是实数张量，你返回的 {kind} 不符合要求。"
    ),
    "Your result has shape {yours}, but should have shape {expected}.": (
        "结果的形状应当是 {expected}，你返回的却是 {yours}。"
    ),
    "At node {node} you get {yours}, but it should be {expected}.": (
        "在节点 {node} 上，你得到 {yours}，但应当是 {expected}。"
    ),
    "a node without edges": "一个没有边的节点",
    "a node that has a self-loop": "一个带自环的节点",
    "a node with a self-loop of weight 3": "一个节点，自环的权重为 3",
    "two nodes without edges": "两个没有边的节点",
    "a single edge": "一条边",
    "a directed edge from 0 to 1": "一条从 0 指向 1 的有向边",
    "an edge of weight 0.25": "一条权重为 0.25 的边",
    "an edge and an isolated node": "一条边和一个孤立节点",
    "a path of three nodes": "三个节点连成的路径",
    "a directed, weighted cycle with a shortcut": "带一条捷径的有向加权环",
    "a star with one self-loop": "带一个自环的星形图",
    "the six-node example": "六节点示例",
    "the six-node example with large features": "六节点示例，特征的数值很大",
    "the six-node example with large negative features": (
        "六节点示例，特征是绝对值很大的负数"
    ),
    "The solution's output": "解答的输出",
    "This run differs from the text, which says: “{words}”": (
        "这次运行的结果与正文不符，正文说的是：“{words}”"
    ),
    "This run cannot check where the text says: “{words}”": (
        "这次运行无法核对正文中的这句话：“{words}”"
    ),
}
_spoken: dict[str, str] = {}


def set_language(language: str) -> None:
    """Reply in "en" or "zh" from now on."""
    global _spoken
    _spoken = {"en": {}, "zh": CHINESE}[language]


def reply(english: str, **values: object) -> str:
    return _spoken.get(english, english).format(**values)
