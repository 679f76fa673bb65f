"""The SLD tree of a plain query, as Prolog would explore it, with no side effect run.

`derivation` builds the tree, and asks `oracle` what each goal does. `views/plain_tree` draws it.
"""
