// Words that a reader may bring, and after the colon the book's words for them.
// Inflections and spellings need no line, and nor does what the glossary translates.

// biome-ignore lint/correctness/noUnusedVariables: query.js reads it
const SYNONYMS = `
vertex, 顶点, 结点: node, 节点
arc, connection, tie, 连边, 链路, 连线: edge, link, 边, 链接
feature, attribute, covariate, 特征, 属性: feature, X, 特征
adjacent, 邻点, 相邻节点, 近邻: neighbour, 邻居
self-connection, self-edge, 自连接, 自循环, 自回路: self-loop, 自环
digraph, one-way, 有向图, 单向: directed, 有向, 方向
加权图, 带权图, 权值: 带权, 权重
heterogeneous, multi-relational, knowledge graph, 异构图, 异质图, 知识图谱: typed edges, several types, R-GCN, 多种类型, 带类型
temporal, spatiotemporal, traffic, 时序, 时空, 交通: time series, forecast, 时间序列
eigendecomposition, eigenbasis, diagonalization, 特征分解, 谱分解, 对角化: eigenvector, eigenvalue, spectral, 特征向量, 特征值
频域, 谱域, 谱方法, 图谱理论, 傅立叶: 谱, 频率, 傅里叶
norm, 规范化, 正则化, 标准化: normalization, 归一化
regularization, 正则化, 正则项: weight decay, dropout, 权重衰减
nonlinearity, 非线性: activation, 激活函数
average, 平均: mean, 均值
pooling, 池化: readout, 读出
representation, latent, 表征: embedding, 嵌入
skip connection, shortcut, ResNet, 跳跃连接, 跳连: residual, 残差
backprop, autograd, autodiff, 求导: backward pass, gradient, 反向传播, 梯度
objective, cost function, 目标函数, 代价函数, 损失函数: loss, 损失
过度平滑, 过光滑: 过平滑
过度挤压, 过压缩: 过挤压
assortativity, 同质性: homophily, 同配性
disassortative, heterophilic, heterophilous, 异质性: heterophily, 异配性
注意力机制: 注意力
clustering, 聚类, 社团, 社群: community, 社区
unsupervised, self-supervised, 无监督, 自监督: without labels, contrastive, 没有标签, 对比
node classification, 节点分类: semi-supervised, 半监督
graph classification, graph-level, 图分类, 图级: whole graph, readout, 整张图, 读出
recsys, recommender, 协同过滤: recommendation, 推荐
chemistry, drug, chemical, 化学, 药物: molecule, 分子
simulation, dynamics, 仿真, 动力学: physics, 物理
explainability, interpretability, interpret, explain, 可解释性: explanation, occlusion, 解释, 遮挡
expressivity, expressiveness, 表达能力, 表达力: expressive power, colour refinement, 颜色细化
scalability, scalable, big, huge, massive, million, 大规模, 可扩展性, 太大, 很大: large, 大图
minibatch, 小批量, 批处理: batch, 批次
RAM, VRAM, OOM, 显存: memory, 内存
CUDA, 显卡: GPU
multi-GPU, distributed, DDP, 多卡, 多机, 分布式: data parallelism, torchrun, 数据并行
popular, high-degree, celebrity, 热门: hub, 枢纽
long-range, far away, distant, 远处, 长程, 远距离: over-squashing, bottleneck, 过挤压, 瓶颈
transfer learning, retrain, 迁移学习: fine-tune, freeze, 微调
slow, fast, runtime, 慢, 加速, 提速: speed, 速度
deeper, depth, how many layers, 几层, 多少层, 层数, 深度, 越深: deep, more layers, 太深, 深层, 层数
worse, degrade, harm, 变差, 下降, 越差: hurt, 更差
unbalanced, skewed, 不均衡, 长尾: imbalanced, rare, 不平衡
unseen, never seen, cold start, 新节点, 冷启动: unseen, new nodes, inductive, 没见过, 归纳式
without, lack, missing, 无, 缺少, 缺乏: no, 没有
featureless: no features, no X
replicate, 重现, 复现: reproduce, 复现, 原论文
published, article, 文献, 文章: paper, 论文
精度, 正确率: 准确率
versus, vs, difference, compare, choose, pick, 区别, 差别, 对比, 比较: differ, better, 不同
checkpoint, persist, serialize, 存储: save, 保存
import, 读取, 载入, 导入: load, read, 加载, 读入
CSV, Excel, dataframe, tabular, 表格: spreadsheet, table, 电子表格
custom, 自定义: own, 自己
visualize, 可视化, 画图: plot, draw, 绘图
PyG: PyTorch Geometric
CLI, terminal, shell, 终端: command line, 命令行
setup, installation, 配置环境, 环境配置: install, 安装
bug, exception, crash, traceback, troubleshooting, debug, 报错, 异常, 出错, 调试: error, 错误, 报错
syllabus, curriculum, course, schedule, timetable, semester, lecture, lesson, 大纲, 课程, 课时, 学期, 进度: teaching, weeks, 教学, 计划
instructor, lecturer, professor, teacher, classroom, 老师, 教师, 备课, 授课: teaching, 教学
homework, assignment, coursework, problem set, exam, quiz, 作业, 习题, 考试, 课程设计: exercise, project, handout, 练习, 项目
how long, duration, workload, 多久, 多长时间: hours, minutes, 小时, 分钟
grading, rubric, 评分: report, 报告
prerequisite, background, prior knowledge, 先修, 预备知识, 前置知识, 基础: ready, what you need, 准备
answer key, 答案: solution, 解答
cheat sheet, overview, recap, 速查, 总结, 概览: on one page, summary, 一页, 小结
FAQ, 答疑: questions, 常见问题
references, literature, 参考资料: bibliography, further reading, 参考文献, 延伸阅读
dictionary, vocabulary, terminology, jargon, 词汇, 名词: glossary, 术语
symbol, 记号: notation, 符号
from scratch, 从头: from nothing, 从零
cookbook, snippet, 示例代码: recipes, 实用示例
`
  .trim()
  .split("\n")
  .map((line) => line.split(": ").map((side) => side.split(", ")));
