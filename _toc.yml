format: jb-book
root: book/en/preface
parts:
  - caption: Before you start
    chapters:
      - file: book/en/notation
      - file: book/en/running
      - file: book/en/teaching
  - caption: Deriving GCN
    chapters:
      - file: book/en/01-graphs
      - file: book/en/02-sum
      - file: book/en/03-self-loops
      - file: book/en/04-mean
      - file: book/en/05-symmetric-normalization
      - file: book/en/06-gcn
      - file: book/en/07-semi-supervised
  - caption: Deriving GAT
    chapters:
      - file: book/en/08-attention
      - file: book/en/09-multi-head
      - file: book/en/from-nothing
  - caption: Evidence and limits
    chapters:
      - file: book/en/10-papers
      - file: book/en/11-spectral
      - file: book/en/12-limits
  - caption: Uses
    chapters:
      - file: book/en/13-what-attention-learns
      - file: book/en/14-communities
      - file: book/en/15-link-prediction
      - file: book/en/16-graph-classification
      - file: book/en/17-hidden-relations
      - file: book/en/18-large-graphs
      - file: book/en/19-your-own-graph
  - caption: Towards today's papers
    chapters:
      - file: book/en/20-message-passing
      - file: book/en/21-transformers
      - file: book/en/22-modern-recipe
      - file: book/en/23-paper-to-code
  - caption: Reference
    chapters:
      - file: book/en/six-steps
      - file: book/en/questions
      - file: book/en/errors
      - file: book/en/recipes
      - file: book/en/glossary
      - file: book/en/api
      - file: book/en/command-line
      - file: book/en/data
      - file: book/en/simple-methods
      - file: book/en/speed
      - file: book/en/bibliography
