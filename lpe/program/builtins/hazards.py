"""The predicates that see more of a program than its answers, or call more than their arguments."""

from __future__ import annotations

from lpe.program.builtins.builtin import Hazard
from lpe.program.builtins.goals import names
from lpe.program.builtins.text import text_of
from lpe.terms import NIL, CallableTerm, Indicator, Struct, Term, Var, arguments, list_items

MODULE_SENSITIVE = names(
    "format write_term op current_op push_op push_operators debug portray_clause sformat "
    "interpolate_string"
)
"""Their arguments are declared `:` for the sake of operators, and name no predicate."""

_LIBRARIES: dict[str, Hazard] = {
    "clpb": "attributes",
    "clpfd": "attributes",
    "clpq": "attributes",
    "lazy_lists": "attributes",
    "pure_input": "attributes",
    "when": "attributes",
    "hashtable": "mutation",
    "nb_rbtrees": "mutation",
    "nb_set": "mutation",
    "coinduction": "reflection",
}

_NAMES: dict[Hazard, str] = {
    "attributes": """
        attvar call_residue_vars del_attr del_attrs freeze frozen get_attr get_attrs put_attr
        put_attrs term_attvars
    """,
    # A captured continuation can run twice over the same variables, as if they were assigned.
    "mutation": """
        b_set_dict nb_link_dict nb_linkarg nb_linkval nb_set_dict nb_setarg same_term setarg
        size_abstract_term term_size call_continuation shift shift_for_copy
    """,
    "reflection": """
        abolish autoload body_term_calls clause clause_property compile_aux_clauses
        compile_predicates consult copy_predicate_clauses current_predicate det dwim_predicate
        dynamic ensure_loaded listing load_files nth_clause predicate_property qcompile
        redefine_system_predicate reexport require rule source_file table thread_local unload_file
        untable unwrap_predicate use_module [|] tnot not_exists
    """,
    "frames": """
        $ deterministic prolog_choice_attribute prolog_current_choice prolog_current_frame
        prolog_cut_to prolog_frame_attribute call_with_depth_limit call_with_inference_limit
    """,
}
_HAZARDS = {name: hazard for hazard, listed in _NAMES.items() for name in listed.split()}

ONLY_ASK = {"predicate_property", "current_predicate"}
"""Reflection that neither reads clauses nor changes them."""

_RUN_ANYTHING = names(
    """
    apply expand_goal expand_term consult ensure_loaded load_files use_module reexport [|] break
    prolog call_continuation tabled_call on_signal prolog_listen alarm_at interpolate_string
    thread_wait thread_update term_string write_length write_term_to_codes sformat
    """
)
_RUN_HOOKS = names(
    "print print_message print_message_lines message_to_string portray_clause listing"
)
_FORMAT_POSITION = {
    ("format", 1): 0,
    ("format", 2): 0,
    ("format", 3): 1,
    ("debug", 3): 1,
    ("format_to_chars", 3): 0,
    ("format_to_chars", 4): 0,
    ("format_to_codes", 3): 0,
    ("format_to_codes", 4): 0,
}
_PLAIN_WRITE_OPTIONS = names(
    "brace_terms cycles dotlists fullstop ignore_ops max_depth nl no_lists numbervars partial "
    "priority quoted spacing variable_names"
)


def hazard_of(indicator: Indicator, library: str) -> Hazard | None:
    if indicator == ("transpose", 2):  # A plain list predicate that clpfd happens to export.
        return None
    return _LIBRARIES.get(library) or _HAZARDS.get(indicator[0])


def calls_unknown(goal: CallableTerm) -> bool:
    """Whether a goal of the table may call a predicate that its `meta` arguments do not show:
    through `~@`, a goal among its options, or the body of a rule that it asserts."""
    name, args = goal.name, goal.args
    position = _FORMAT_POSITION.get((name, len(args)))
    if position is not None:
        return not _is_plain_format(args[position])
    if (name == "write_term" and args) or (name, len(args)) == ("portray_clause", 3):
        options, tail = list_items(args[-1])
        return tail is not NIL or not all(
            type(option) is Struct and option.name in _PLAIN_WRITE_OPTIONS for option in options
        )
    if name == ">>" and len(args) >= 2:
        parameters, tail = list_items((arguments(args[0], "/", 2) or args[:1])[-1])
        return tail is not NIL or len(parameters) < len(args) - 2
    if name == "." and len(args) == 3:  # A function of the module that the tag names.
        return type(args[1]) is Struct and args[1].name not in ("get", "put")
    if name in ("assert", "asserta", "assertz") and args:
        clause = args[0]
        return type(clause) is Var or (type(clause) is Struct and clause.name in (":-", "=>", ":"))
    return name in _RUN_ANYTHING and (name, len(args)) != ("term_string", 2)


def runs_hooks(goal: CallableTerm) -> bool:
    """Whether it may call `portray/1`, or the rules for messages."""
    position = _FORMAT_POSITION.get((goal.name, len(goal.args)))
    if position is not None:
        return "p" in (text_of(goal.args[position]) or "p")
    return goal.name in _RUN_HOOKS


def sees_its_caller(goal: CallableTerm) -> bool:
    """Whether a goal of the table depends on its module other than through goals that it takes."""
    if (goal.name, len(goal.args)) in _FORMAT_POSITION:
        return calls_unknown(goal)
    return goal.name in MODULE_SENSITIVE or goal.name in ("@", "$")


def _is_plain_format(template: Term) -> bool:
    rest = text_of(template)
    if rest is None:
        return False
    while rest := rest.partition("~")[2]:
        rest = (rest[2:] if rest[0] == "`" else rest.lstrip("0123456789*")).removeprefix(":")
        if rest[:1] not in "acdDefgiIknNpqrRstw|+~":
            return False
        rest = rest[1:]
    return True
