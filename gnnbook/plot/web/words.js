// The controls speak Chinese in the Chinese edition's pages and notebooks.

const CHINESE = {
  sum: "求和",
  "self-loops": "自环",
  mean: "均值",
  symmetric: "对称归一化",
  attention: "注意力",
  "multi-head": "多头",
  "head {}": "头 {}",
  node: "节点",
  "node {}": "节点 {}",
  "edge from {} to {}": "从 {} 到 {} 的边",
  "feature of {}": "{} 的特征",
  receiver: "接收方",
  sender: "发送方",
  "edge weight": "边权重",
  "number beside a node: its feature": "节点旁的数：该节点的特征",
  "receiver's row": "接收方所在的行",
  "edge weight, from column to row": "边权重，由列指向行",
  "adds or removes an edge": "点击可添加或删除边",
  "The step sets the diagonal.": "对角线由所选的步骤决定。",
  "Cannot read “{}”, so {} stays. Try −2.5 or 1/2.":
    "无法识别“{}”，仍保留 {}。可以这样写：−2.5 或 1/2。",
  "concatenated: ": "拼接：",
  "averaged: ": "平均：",
  layers: "层数",
  "receptive field": "感受野",
  values: "取值",
  "value: ": "取值：",
  "picked node": "所选节点",
  "in view": "可见",
  "out of view": "不可见",
  "nodes in view: ": "可见节点：",
  "all values: ": "全部取值：",
  " to ": " 至 ",
  "{}: ": "{}：",
  "training {}": "训练{}",
  "validation {}": "验证{}",
  "test {}": "测试{}",
  loss: "损失",
  accuracy: "准确率",
  "class {}": "类别 {}",
  "no label": "无标签",
  "trained on": "标签参与训练",
  "position: the node's embedding": "位置：节点的嵌入",
  "low-pass": "低通",
  "band-pass": "带通",
  "high-pass": "高通",
  "all-pass": "全通",
  signal: "信号",
  filtered: "滤波后",
  response: "频率响应",
  "amount: ": "含量：",
  before: "滤波前",
  after: "滤波后",
  "λ: frequency": "λ：频率",
  "roughness: ": "粗糙度：",
  "filtered values: ": "滤波后的取值：",
  "The response, and the amount of each frequency": "频率响应，以及各频率成分的大小",
  round: "轮数",
  reset: "重置",
  "first graph": "第一个图",
  "second graph": "第二个图",
  "colour {}, neighbours: {}": "颜色 {}，邻居：{}",
  "a colour, with its letter": "一种颜色及其字母",
  "nodes of that colour": "该颜色的节点数",
  "the other graph has more or fewer": "两个图中的数目不同",
  "Told apart at round {}.": "在第 {} 轮区分开。",
  "Not told apart yet.": "尚未区分开。",
  "Never told apart: the colours are stable.": "颜色已经稳定，永远无法区分。",
  "Pick two nodes to add or remove an edge.": "点选两个节点，即可添加或删除一条边。",
  "Now pick the other end.": "再点选边的另一端。",
  depth: "深度",
  board: "棋盘",
  "row {}, column {}": "第 {} 行，第 {} 列",
  "clue {}": "线索 {}",
  hidden: "线索隐藏",
  mine: "有雷",
  "no mine": "无雷",
  "picked cell: ": "所选格子：",
  "chance: ": "有雷概率：",
  "mines found: ": "找到的地雷：",
  "false alarms: ": "误报：",
  "picked cell": "所选格子",
  "clue: mines around it": "线索：周围的雷数",
  "found: a mine, chance above 0.5": "找到：有雷，且概率高于 0.5",
  "false alarm: no mine, chance above 0.5": "误报：无雷，但概率高于 0.5",
  "the field goes on beyond the picture": "感受野延伸到画面之外",
  play: "播放",
  pause: "暂停",
  step: "步数",
  truth: "真实规律",
  network: "网络",
  "starting height, low to high": "初始高度，由低到高",
  "the ball to follow": "要跟踪的小球",
};

// A Markdown cell that is not rendered has lines of an editor instead of paragraphs.
const PROSE = "p, h1, h2, h3, .jp-MarkdownCell .cm-line";

// The language of the prose around `element`, or null if there is none yet. JupyterLab's
// own language and address say nothing of its notebooks, each of which may differ.
export function languageAround(element) {
  const blocks = textAround(element).querySelectorAll(PROSE);
  const prose = Array.from(blocks, (block) => block.textContent).join(" ");
  const [han, words] = [/\p{Script=Han}/gu, /[a-z]{3,}/gi].map(
    (pattern) => prose.match(pattern)?.length ?? 0,
  );
  if (han + words === 0) return null;
  return 2 * han > words ? "zh" : "en"; // Chinese prose has TeX and English terms too
}

export const textAround = (element) =>
  element.closest(".jp-Notebook, article") ?? document.body;

// The function that words phrases for the figure that holds `element`.
export function speaker(element) {
  const chinese = element.closest(".figure").lang === "zh";
  return (phrase, ...values) => {
    const known = chinese && Object.hasOwn(CHINESE, phrase);
    return (known ? CHINESE[phrase] : phrase).replace(/\{\}/g, () => values.shift());
  };
}
