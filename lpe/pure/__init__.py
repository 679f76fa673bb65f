"""Classical partial deduction of pure programs (Lloyd and Shepherdson, 1991).

Read `sld` first, which builds one tree, and then `deduction`, which makes resultants of its leaves.
`logic` says what a literal means, and `purity` refuses what has no logical meaning. `renaming`
gathers the resultants into a program. `specific`, `post_unfolding` and `filtering` improve its
clauses, `output` writes them, and `slicing` gives the source that they come from.
"""
