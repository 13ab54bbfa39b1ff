"These few lines train a GCN to sort the 34 members … into four circles": "训练一个 GCN，把…34 位成员分到四个朋友圈子里"
