% ---- Limits --------------------------------------------------------------------------------------

threshold(inferences, 20000000).            % For one generation: a few seconds.
threshold(cells_an_inference, 4).           % What a walk over a term is charged.
threshold(compounds, 2000000).              % In a goal or a clause.
threshold(walked_compounds, 32).            % A larger static term is not walked at each choice.
threshold(hashed_compounds, 500).           % A larger one is not hashed at each piece of a walk.
threshold(stride, 64).                      % Cells between two versions of a shared walk.
threshold(static_inferences, 5000000).      % For one static call.
threshold(static_answers, 64).              % Each becomes a branch.
threshold(copies, 64).                      % Of the code after branchings that are split.
threshold(nested_tests, 24).                % In one clause, while a known argument shrinks.
threshold(nested_tests_unmeasured, 6).      % The same, where none is known to.
threshold(switch_chain, 8).                 % From this many tests on, an index is quicker.
threshold(member_chain, 16).                % From this many tests on, memberchk/2 is quicker.
threshold(spelt_length, 512).               % Of the list that length/2 becomes.
threshold(spelt_index, 64).                 % Of the list that nth0/3 becomes.
threshold(table_cells, 32).                 % A larger table is built only once.
threshold(rebuilt_cells, 128).              % A larger one that has no slot is a parameter.
threshold(attempts, 4).                     % To find all of those.
threshold(ancestors, 100).                  % Beyond one for each cell of the goal, or the entry.
threshold(comparable_ancestors, 50).
threshold(embedding_inferences, 20000).     % Past this, a goal counts as embedding its ancestor.

has_more_than(Threshold, Term) :-
    threshold(Threshold, Most),
    size_abstract_term(Most, Term, Top),
    Top \== Term.

% The goal is then left to the original program.
give_up :-
    throw(lpe(gave_up)).

% A walk over a term is one inference, however long it takes.
charge(Term) :-
    term_size(Term, Size),
    nb_getval('lpe deadline', Deadline),
    threshold(cells_an_inference, Cells),
    Sooner is Deadline - Size // Cells,
    nb_setval('lpe deadline', Sooner),
    spend.

spend :-
    statistics(inferences, Count),
    nb_getval('lpe deadline', Deadline),
    (   Count < Deadline
    ->  true
    ;   give_up
    ).

% A term that shares its parts, or is cyclic, can be far larger as a tree, which is how clauses hold
% it.
small(Term) :-
    copy_term_nat(Term, Plain),
    threshold(compounds, Most),
    size_abstract_term(Most, Plain, Abstract),
    (   Abstract == Plain
    ->  true
    ;   give_up
    ).
