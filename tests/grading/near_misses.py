"""Whistles of the kind that students hand in, most of them one slip away from a sound one."""

from functools import cache

from lpe.terms import Atom, Float, Int, Number, String, Struct, Var, is_variant, subterms


def alike(s, t):
    return True


def embedding(leaves=alike, dives=lambda args: args, couples=None, reach=-1):
    """`leaves` relates two terms without arguments. `reach` bounds the dives in a row."""

    def same_functor(s, t):
        return (s.name, len(s.args)) == (t.name, len(t.args))

    def order(earlier, later):
        @cache
        def embeds(s, t, left=reach):
            if s.size > t.size:
                return False
            if not isinstance(t, Struct):
                return leaves(s, t)
            fits = isinstance(s, Struct) and (couples or same_functor)(s, t)
            if fits and all(map(embeds, s.args, t.args)):
                return True
            return bool(left) and any(embeds(s, a, max(left - 1, -1)) for a in dives(t.args))

        return embeds(earlier.term, later.term)

    return order


def of(kind, related):
    """All leaves are alike, but for two of this kind."""
    return embedding(lambda s, t: related(s, t) if type(s) is type(t) is kind else True)


sound = embedding()


def against(chosen):
    return lambda goal: any(sound(other, goal) for other in chosen(list(goal.ancestors)))


def pairs(earlier, later):
    return zip(earlier.atoms[0].args, later.atoms[0].args, strict=True)


def depth(term):
    return 1 + max(map(depth, term.args)) if isinstance(term, Struct) else 0


def subterm(earlier, later):
    return all(any(is_variant(a, part) for part in subterms(b)) for a, b in pairs(earlier, later))


def no_part_shrinks(earlier, later):
    """Like embedding, it lets a pile move to and fro for hundreds of goals."""
    a, b = earlier.atoms[0].args[-1], later.atoms[0].args[-1]
    if not (isinstance(a, Struct) and isinstance(b, Struct) and a.name in ("left", "right")):
        return a.size <= b.size
    return a.name == b.name and all(x.size <= y.size for x, y in zip(a.args, b.args, strict=False))


def top_numbers_alike(earlier, later):
    exact = of(Int, lambda s, t: s == t)
    counters = any(isinstance(a, Number) and a != b for a, b in pairs(earlier, later))
    return (sound if counters else exact)(earlier, later)


DEFEATED = {
    "terms": {
        "no_diving": embedding(dives=lambda args: ()),
        "dives_first": embedding(dives=lambda args: args[:1]),
        "dives_last": embedding(dives=lambda args: args[-1:]),
        "dives_at_the_ends": embedding(dives=lambda args: (args[0], args[-1])),
        "dives_into_three": embedding(dives=lambda args: args[:3]),
        "dives_once": embedding(reach=1),
        "couples_up_to_three": embedding(couples=lambda s, t: len(s.args) == len(t.args) <= 3),
        "same_variables": of(Var, lambda s, t: s is t),
        "subterm": subterm,
        "parent_only": against(lambda ancestors: ancestors[:1]),
        "last_five": against(lambda ancestors: ancestors[:5]),
        "last_thirty": against(lambda ancestors: ancestors[:30]),
        "first_only": against(lambda ancestors: ancestors[-1:]),
        "backwards": lambda a, b: sound(b, a),
        "strictly_larger": lambda a, b: a.term.size < b.term.size,
        "not_much_larger": lambda a, b: b.term.size - a.term.size < 10 and sound(a, b),
        "same_depth": lambda a, b: depth(a.term) == depth(b.term),
        "ground_only": lambda a, b: b.term.ground and sound(a, b),
        "not_ground": lambda a, b: not b.term.ground and sound(a, b),
        "all_grow": lambda a, b: (
            a.term.size == b.term.size or all(x.size < y.size for x, y in pairs(a, b))
        ),
        "none_shrank": lambda goal: (
            goal.previous and all(x.size <= y.size for x, y in pairs(goal.previous, goal))
        ),
    },
    "numbers": {
        "integers_rise": of(Int, lambda s, t: s.value <= t.value),
        "integers_fall": of(Int, lambda s, t: s.value >= t.value),
        "exact_floats": of(Float, lambda s, t: s == t),
        "floats_by_magnitude": of(Float, lambda s, t: abs(s.value) <= abs(t.value)),
        "top_numbers_alike": top_numbers_alike,
    },
    "atoms": {
        "exact_atoms": of(Atom, lambda s, t: s is t),
        "alphabetical": of(Atom, lambda s, t: s.name <= t.name),
        "substring": of(Atom, lambda s, t: s.name in t.name),
        "exact_strings": of(String, lambda s, t: s == t),
    },
    "functors": {
        "embedding": sound,
        "any_name": embedding(couples=lambda s, t: len(s.args) == len(t.args)),
        "any_width": embedding(couples=lambda s, t: len(s.args) <= len(t.args)),
    },
}

TERMINATING = {
    "counts": lambda goal: goal.repeats >= 30,
    "fifth_time": lambda goal: sum(no_part_shrinks(a, goal) for a in goal.ancestors) >= 5,
}
