"""Finding nearly all rows of one class: the order to read them in, and when one may stop.

`features` and `ranker` give the order. `stopping` tests the recall on rows drawn at random, and
holds whatever the order is. `pace` only decides when to draw, and guesses what is left.
"""
