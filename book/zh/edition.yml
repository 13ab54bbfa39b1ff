# What the Chinese edition changes in _config.yml, and its names for the parts of _toc.yml.
config:
  title: 一步步理解 GCN 与 GAT
  author: gnnbook 贡献者
  sphinx:
    config:
      language: zh_CN
      html_search_language: en # for the English stemmer; Chinese needs none
      nb_code_prompt_show: 显示代码
      nb_code_prompt_hide: 隐藏代码
      togglebutton_hint: 点击展开
      togglebutton_hint_hide: 点击收起
      smartquotes: false
# Labels that the themes leave in English, or translate badly.
interface:
  Search this book...: 搜索本书……
  Toggle primary sidebar: 显示或隐藏全书目录
  Toggle secondary sidebar: 显示或隐藏本页目录
  Toggle hidden content: 展开或收起
  Link to this heading: 本节的链接
  Link to this definition: 本条目的链接
  © Copyright 2026.: © 2026 版权所有
  Main: 全书目录
  Page: 本页目录
  Color mode: 颜色模式
  System Settings: 跟随系统
  上一条: 上一页
  下一条: 下一页
phrases:
  Before you start: 阅读之前
  Deriving GCN: 推导 GCN
  Deriving GAT: 推导 GAT
  Evidence and limits: 证据与局限
  Uses: 应用
  Towards today's papers: 走向今天的论文
  Reference: 参考
  Example: 示例
  Example, continuing that of {}: 示例（接 {} 的示例）
  In the book: 相关章节
  Show the imports: 显示导入语句
  Hide the imports: 隐藏导入语句
  Run this page on Binder: 在 Binder 上运行本页
  How to run this page: 如何运行本页
  Download or print: 下载或打印
  This page as a notebook (.ipynb): 本页的笔记本（.ipynb）
  This page as Markdown (.md): 本页的 Markdown 源文件（.md）
  All notebooks and the package (.zip): 全部笔记本和软件包（.zip）
  The whole book (.pdf, {} MB): 全书（.pdf，{} MB）
  Print this page: 打印本页
  Report a mistake on this page: 报告本页的错误
  Mistake in “{}”: 勘误：{}
  "Page: {}": 页面：{}
  "What it says:": 原文：
  "What it should say:": 应改为：
