"""Classical partial deduction of pure programs (Lloyd and Shepherdson, 1991).

Read `sld` first, which builds one tree, and then `deduction`, which makes resultants of its leaves.
`logic` says what a literal means, and `purity` refuses what has no logical meaning. `passes`
improves the clauses, `output` writes them, and `slicing` gives the source that they come from.
"""
