:- set_module(base(system)).
:- set_prolog_flag(double_quotes, string).
:- use_module(library(apply)).
:- use_module(library(assoc)).
:- use_module(library(error)).
:- use_module(library(lists)).
:- use_module(library(pairs)).
:- use_module(library(solution_sequences)).
:- autoload(library(terms), [mapargs/3]).

% Tables that the program and the pattern may leave empty.
:- dynamic dynamic_result/2, entry/3, frame/4, generator/3, hazard/1, may_change/2,
           original/2, program_is_volatile/0, variant/4.
