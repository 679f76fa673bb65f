"""Sample terms of each sort, and the sorts of each predicate's arguments. `-` marks an output.

The samples are few and alike on purpose, so that a random output is often the right one, or the
right one in another form.
"""


def _sort(text: str) -> list[str]:
    return text.split()


_TREES = """
    t t(b,1,-,t,t) t(b,U,<,t(a,1,-,t,t),t) t(b,1,>,t,t(d,F,-,t,t)) t(d,1,<,t(b,2,-,t,t),t)
    t(b,1,-,t(a,2,-,t,t),t(d,3,-,t,t)) t(b,1,>,t(a,2,-,t,t),t(f,3,-,t(d,4,-,t,t),t(h,5,-,t,t)))
    t(f,1,<,t(b,3,-,t(a,4,-,t,t),t(d,5,-,t,t)),t(h,2,-,t,t)) t(b,1,<,U,t) t(b,1,-,x,y)
    t(b,1,x,t,t) t(b,1,<,t,t) t(b,1,>,t,t) f(a,1,-,t,t)
"""

SORTS = {
    "any": _sort("""
        a b ab [] '[]' '' 0 1 2 -1 1.0 0.0 -0.0 1r2 "a" "ab" f(a) f(b) f(F) f(U) f(a,b) f(F,F)
        f(F,G) f(U,W) f(U,U) f(U,a) f(V,Y) f(a,I) g(a) f() [a] [a,b] [a|U] [a|F] [a|b] [97,98]
        F G U W V Y I J R N A 100000000000000000000 1.5NaN 1.0Inf é f(f(F)) a-1
    """),
    "int": _sort("0 0 1 1 2 2 3 4 5 -1 -2 I 40 100000000000000000000"),
    "index": _sort("0 0 1 1 2 2 3 4 -1 I F"),
    "bound": _sort("0 1 2 3 5 -1 inf infinite 30 I"),
    "number": _sort("0 1 2 12 -1 1.0 1.5 -0.0 0.1 1r2 1.0e20 1.0e-7 123456.789 I R N"),
    "expression": _sort("""
        0 1 2 1.0 1+1 2*1.0 1/0 I I+0 J R N 1r2 a U+0 1.5NaN pi 2**70 2.0**70 inf 1.0Inf "a" "ab"
    """),
    "text": _sort("""
        a b ab ab ba aab '' 'aB' é "a" "b" "ab" "" "AB" 'AB' 12 '12' "12" 1 2 1.5 '1.5' -1 '-1'
        [a,b] [97,98] [] 'a,b' "a,b" ',' A '0x1A' '1e3' '007' '+1' '-0' '-0.0' inf nan '-' 'a1'
        "a1" "-" "inf" "2a" '2a' "+1" "0x1A" "1.5e3" '1.5E-3' "2e" '1+' '\\sa\\s\\tb\\n'
    """),
    "spelling": _sort("""
        [] [a] [a,b] [a,b] [97] [97,98] [97,98] [49,50] ['1','2'] [1,2] [F,G] [97|F] [a|F] [F]
        [97,U] [a|U] [a,98] [49,46,53] [45,49] [48,49] [32,49] "ab" ab "12" 12 '12' [233] [é] [0]
        [ab] [98,97] [-1] [97,98,99] [a,b,c] [97,98,F] [F|G] [F,F] [V,Y] [97,x] [49,F]
    """),
    "char": _sort("a b 'A' '1' f '_' é 97 98 65 49 32 10 0 \"a\" ab A I 1"),
    "class": _sort("""
        alpha alnum digit space white upper lower punct graph csym csymf digit(F) digit(1)
        digit(U) xdigit(F) upper(F) lower(F) upper(a) to_lower(F) lower(65) end_of_line unknown
    """),
    "separator": _sort("""'' ",c" ",ab" "" "" ',' "," "," a "a" "ab" ",a" "b," [97] 1 ab"""),
    "fields": _sort("""
        '' "" a "a,b" ",a,,b," "aab,ba" ",," 'b,a,b' "a,a,a" [97,44] 121 "ba,,ab,b" "b,a" "a,c,"
    """),
    "parts": _sort("""
        [] [a] [a,b] [a,"b"] [1,2] [a,1.5] [a,F] [F,G] [F,F] [a,U] [a|F] [a,[]] [f(a)] [F|G] [F]
        ["a","b"] ["ab"] [""] ["a"|F] ['',a] [F,b|G] [F|F] [F|U] [F|b]
    """),
    "list": _sort("""
        [] [] [a] [b] [a,b] [a,b] [b,a] [a,b,c] [c,a,b,a] [a,a] [1,2] [2,1.0,1,"a",a,f(a),[]]
        [F] [F,G] [F,F] [a,F] [U] [a,U] [U,a] [U,W] [V,Y] [I,a] [a|F] [a|U] [a,b|U] [a|V] [a|b]
        [f(U),g(W)] [f(F),f(a)] [a-1,b-2]
    """),
    "element": _sort("a a b c 1 F U V I A f(F) f(a) f(U) a-F b-U"),
    "numbers": _sort("""
        [] [1] [1,2,3] [3,1,2] [1,1.0] [1.5,2] [0.1,0.2,0.3] [1+1] [2,1+2] [1,a] [1,U] [I,J] [1|U]
        [1|F] [1|b] [a] [F] [1r2,1] [1.0Inf] [-0.0] [0.0,-0.0]
    """),
    "lists": _sort("[] [[]] [[a],[b]] [[a,b],[],[c]] [[a],F] [U,[b]] [[a]|F] [a] [[a,[b,U]],c]"),
    "rows": _sort("[] [[]] [[a,b]] [[a],[b]] [[a,U],[F,F]] [[a],[]] [[a],U] [[a|F]] [[a]|F] [a]"),
    "pairs": _sort("""
        [] [a-1] [a-1,b-2] [b-1,a-2] [b-U,a-W,b-F] [a-1,a-2,b-3] [c-1,a-2,b-3] [a-1|F] [a-1|U]
        [U-1,a-2] [F-1,a-2] [a-1,b] [a-1,F] [a-1|b] [f(a,1),f(a,0)] [a-[1]] [a-[1,2]|F] [a-[1]|F]
        [d-1,a-2,b-3,c-4] [e-0,d-1,a-2,b-3,c-4] [e-0,d-1,a-2,f-1,b-3,c-4,g-2,h-3] [1-a,1.0-b]
    """),
    "set": _sort("""
        [] [] [a] [b] [a,b] [a,c] [b,c] [a,b,c] [a,b,c,d] [a,b,c,d,e,f,g] [c,a] [d,c,b,a] [a,a]
        [a|F] [a|b] [1,U]
    """),
    "key": _sort("a b c d e g i 1 U F"),
    "tree": _sort(_TREES),
    "order": _sort("< = > < = > a F"),
    "direction": _sort("@< @=< @> @>= <"),
    "compound": _sort('f(a) f(a) f(a,b) f(F,G) f(U,W) f(F,F) g(I) f() [a] a f 1 [] "a" A I'),
    "shape": _sort("compound compound atom atomic callable a F"),
    "name": _sort("f f g a [] '[]' 1 \"a\" f(a) A '[|]'"),
    "univ": _sort("""
        [f,a] [f,a,b] [f,F] [f,F,G] [f,U,W] [f|F] [F|G] [f|U] [U,a] [a] [f] [1] [1,a] [] [f|b]
        [[]] [[],a] [f(a)] [f(a),b] [F,a] [g,a|b] [A]
    """),
    "type": _sort("""
        integer atom atomic callable var nonvar ground list positive_integer nonneg boolean any
        number float compound string rational list(atom) list(integer) list(list) oneof([a,b,1])
        between(0,1) between(0.0,1.0) list(between(0,1)) list(oneof([a,b])) proper_list chars
        unknown pair char list(pair) between(0,1.5)
    """),
    "goal": _sort("""
        true fail two(F) two(U) two(c) pair(F,G) pair(F,_) pair(U,F) pair(A,F) pair(F,I) two(V)
        (two(F),!) ! (two(F),say(F)) (two(F),noisy(F)) throw(x) (true,1) 1 (two(F),U) F=G U=a
        (two(F);F=c) G^pair(F,G) U^pair(F,U) user:two(F) (two(F)->true) undefined []
    """),
    "template": _sort("F F F G F-G U a F-U V"),
    "aggregate": _sort("count bag(F) set(F) bag(F-G) set(U) sum(G) max(G)"),
    "closure": _sort("noisy noisy noisy =(a) = ==(a) undefined 1 user:noisy against(b)"),
    "extra": _sort("[] [F] [a] [F,G] [a|U] a"),
    "callee": _sort("two pair pair(a) noisy 1 U user:two true [] ',' ','(!) f()"),
    "grammar": _sort("""
        letter letter(F) letter(U) [] [a] [a,U] "a" (letter,letter) (letter;[]) (letter,!) !
        (letter->letter;[]) (letter*->[]) (([]*->[a]),[]) \\+letter {two(F)} {two(F),!} {} {U}
        (letter,U) (letter,1) [a|U] call(letter,F) user:letter 1 ([a];{say(x)}) ({},[a]) {1}
        (letter|[]) (letter->[]) ([],[]) (!,fail) undefined (say(x),[b])
    """),
    "parameters": _sort("""
        [] [F] [F] [F,G] [F,G] [F,F] [a] [U] [f(F)] {U}/[F] {G}/[F] {}/[F] {U,W}/[F,G] U/[F] [F|U]
        {V}/[F] {U}/[U]
    """),
    "body": _sort("""
        true two(F) two(G) F=G F=U F=U-W G=F-I F=V U=a pair pair(F) two (two(F),!) ! 1 U (true,1)
        user:two(F) =(V-Y) V=a
    """),
    "free": _sort("{} {U} {F} {U,V} U a"),
    "sink": _sort("atom(F) atom(F) string(F) codes(F) chars(F) atom(U) atom(ab) codes(F,G)"),
    "format": _sort("""
        '~w' "~w~w" '~a' 'a~d' "~s" ab '~~~n' '~' '~2d' '~q' `~w` '~a~a' 1
        '~c' '~2c' '~*c' '~2n' '~0n' '~2w' '~*'
    """),
    "arguments": _sort("""
        [] [a] [ab] [a,b] [1] [-12] [1.5] ["ab"] [[97,98]] [[]] [f(a)] [U] a ['A'] [1,"b"] [[a]]
        [97] [2,97] [0,97] [-1,97] 97 "ab"
    """),
    "option": _sort("a(F) a(F) b(F) a(1) a(2) a(U) c(F) a(V) a a(F,G) a()"),
    "options": _sort("""
        [] [a(1)] [b(2),a(1)] [a(1),a(2)] [a=1] [a=2,a(1)] [b=1,a=U] [a(U),b(W)] [U] [U,a(1)]
        [a(1)|U] [b(1)|F] [b(1)|c] [a,a(1,2)] [F=1] [a(V)]
    """),
    "dict": _sort("t{} t{a:1} t{a:1} t{b:U,a:F} F{a:a,1:b} u{b:2} t{a:t{b:1}} f(a) [a-1] I"),
    "entries": _sort("[] [a=1] [b-U,a:F] [a(1),1-b] [a=1,a=2] [a=1|F] [a] [U=1] [f(a)-1] t{a:2}"),
    "field": _sort('a a b c 1 "a" f(a) A'),
    "function": _sort("""
        a b 1 U A get(a) get(c) get(U) get(a,0) get(c,0) get(a/b) put(a,2) put(c,F) put(u{b:1})
        put(a/b,2) put(a/c,F) put(c/b,2) put(a/1,2) get(a/c) get(a/c,0) get(c/b) get(U,0)
    """),
}

VALUES = {
    "U": [*SORTS["any"], *_sort("_ _ _ V V W [] [] [b] a a b 1 ! true f(U) [a|U] 1+1")],
    "W": _sort("_ U U V a b 1 [] f(a) f(U) 1.0"),
    "V": _sort("V V Y"),
    "I": _sort("0 1 2 -1 3 -7 100000000000000000000"),
    "J": _sort("0 1 2 -5 I"),
    "R": _sort("0.0 -0.0 1.0 2.5 1.0e308 1.0Inf 1.5NaN"),
    "N": _sort("0 1 1.0 -0.0 1r2 1.5NaN 1.0Inf"),
    "A": _sort("a b f ab"),
}
"""What each variable of the samples may turn out to be."""

_SIGNATURES = {
    "": "true false fail repeat nl flush_output",
    "any": """
        var nonvar atom integer float rational number string atomic compound callable is_list
        ground cyclic_term acyclic_term throw instantiation_error uninstantiation_error
        representation_error resource_error syntax_error write writeq writeln print
        write_canonical put_char
    """,
    "any any": r"""
        = \= == \== ?= =@= \=@= @< @=< @> @>= subsumes_term unify_with_occurs_check dif type_error
        domain_error existence_error sub_term sub_var contains_term contains_var free_of_term
        free_of_var
    """,
    "any any any": "existence_error permission_error",
    "any -any": "copy_term copy_term_nat duplicate_term",
    "any -list": "term_variables",
    "any index -int": "numbervars",
    "-order any any": "compare",
    "type any": "must_be is_of_type",
    "-number expression": "is",
    "expression expression": r"< =< > >= =:= =\=",
    "-int -int": "succ",
    "int -int -int": "plus",
    "int int -int -int": "divmod",
    "index bound -int": "between",
    "index bound -numbers": "numlist",
    "index index -int": "random_between",
    "-compound -name -index": "functor compound_name_arity",
    "-compound -name -index -shape": "functor",
    "index compound -element": "arg",
    "-compound -univ": "=..",
    "-compound -name -list": "compound_name_arguments",
    "-text -spelling": "atom_codes atom_chars string_codes string_chars name string_to_list",
    "-number -spelling": "number_codes number_chars",
    "-number -text": "number_string",
    "text -number": "atom_number",
    "text -int": "atom_length string_length",
    "-text -text": "atom_string string_to_atom",
    "text -text": "upcase_atom downcase_atom string_upper string_lower text_to_string",
    "-any -text": "term_to_atom term_string",
    "-char -char": "char_code",
    "index text -char": "string_code",
    "-text -text -text": "atom_concat string_concat concat",
    "text text -text": "atomic_concat",
    "parts -text": "atomic_list_concat atomics_to_string concat_atom",
    "-parts separator -fields": "atomic_list_concat concat_atom",
    "text -index -index -index -text": "sub_atom sub_string",
    "fields separator separator -parts": "split_string",
    "char class": "char_type code_type",
    "sink format arguments": "format",
    "sink text": "normalize_space",
    "format arguments": "format",
    "-index list -list": "$skip_list",
    "list -index": "length proper_length",
    "list": "is_set",
    "-element list": "member memberchk max_member min_member random_member",
    "list -element": "last",
    "-list -list -list": "append",
    "lists -list": "append flatten",
    "rows -rows": "transpose",
    "list -list": "sort msort list_to_set list_to_ord_set reverse permutation same_length",
    "list list": "prefix subset",
    "index direction pairs -pairs": "sort",
    "index list -element": "nth0 nth1",
    "index list -element -list": "nth0 nth1",
    "element list -list": "select selectchk",
    "element list element -list": "select selectchk",
    "element -element list": "nextto",
    "list element -list": "delete",
    "list list -list": "intersection union subtract",
    "list -pairs": "clumped",
    "numbers -number": "sum_list sumlist max_list min_list",
    "pairs -pairs": "keysort transpose_pairs group_pairs_by_key",
    "-pairs -list": "pairs_keys pairs_values",
    "-pairs -list -list": "pairs_keys_values",
    "-tree": "empty_assoc",
    "key tree -int": "get_assoc gen_assoc",
    "key tree int -tree": "put_assoc del_assoc",
    "pairs -tree": "list_to_assoc",
    "tree -pairs": "assoc_to_list",
    "tree -set": "assoc_to_keys assoc_to_values",
    "tree -key -int": "max_assoc min_assoc",
    "-set": "ord_empty",
    "key set": "ord_memberchk",
    "set key -set": "ord_add_element ord_del_element",
    "set set": "ord_subset ord_intersect ord_disjoint",
    "set set -set": "ord_union ord_subtract ord_intersection",
    "goal": r"once ignore not \+",
    "goal goal": "forall",
    "callee extra": "apply",
    "template goal -list": "findall bagof setof",
    "template goal -list list": "findall",
    "aggregate goal -list": "aggregate_all",
    "grammar list": "phrase",
    "grammar list -list": "phrase call_dcg",
    "parameters body": ">>",
    "parameters body -element": ">>",
    "parameters body element -element": ">>",
    "free body": "/",
    "free body -element": "/",
    "closure list": "maplist",
    "closure list -list": "maplist include exclude convlist",
    "closure list -pairs": "map_list_to_pairs",
    "closure list -list -list": "maplist partition",
    "closure list -list -list -list": "maplist partition",
    "closure list element -element": "foldl",
    "closure list -list element -element": "foldl",
    "closure list -list -list element -element": "foldl",
    "closure list element -list": "scanl",
    "option options": "option",
    "option options element": "option",
    "option options -options": "select_option",
    "option options -options element": "select_option",
    "dict function -element": ".",
    "field dict -element": "get_dict",
    "entries dict -dict": "put_dict",
    "field dict -element -dict": "del_dict",
    "dict dict": ":<",
    "-dict name entries": "dict_create",
    "field dict element -dict": "put_dict",
    "dict": "is_dict",
    "dict -name": "is_dict",
    "-dict -name -pairs": "dict_pairs",
}

SIGNATURES = {
    (name, len(signature.split())): signature
    for signature, names in _SIGNATURES.items()
    for name in names.split()
}
