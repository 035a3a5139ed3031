"""Joins the active vocabularies' networks into one, through which several commands can follow each other."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from holovoice.commands.definition._model import VocabularyDefinition
from holovoice.commands.grammar._network import APART, GAP, NO_DIGIT, OWED, Link, Node
from holovoice.commands.grammar._phrases import PhraseCompiler
from holovoice.commands.language._lexicon import UNSPACED_LANGUAGES, lexicon

CHAIN_COST = 11  # more than free text, so that whatever can be one command is one
LEADING_JOINER_COST = 2  # more than a word that is merely tolerated

# A "no" may come before any command. A "yes" needs a joiner, since "okay, stop" confirms nothing.
ChainPlace = Literal["anywhere", "first", "first_if_joined", "alone"]


class ChainMember(NamedTuple):
    """One vocabulary's network, and where its commands may stand in a chain."""

    entry: Node
    place: ChainPlace


def join_networks(members: Sequence[ChainMember], language: str) -> Node:
    """Return the new entry. Each command of a path begins with the effect `layer`, with its member's index."""
    phrases = PhraseCompiler(VocabularyDefinition(language, ()))
    word_start = OWED | GAP | (0 if language in UNSPACED_LANGUAGES else APART)
    first = Node()
    later = Node()
    after_command = Node(is_end=True)
    after_no = Node(is_end=True)
    after_yes = Node(is_end=True)
    after_answer = Node()  # whatever the vocabulary says of chains, a command may follow an answer
    for index, (network, place) in enumerate(members):
        if place == "alone":
            after_answer.link(network, effect=("layer", index))
            first.link(network, effect=("layer", index))
        elif place != "anywhere":
            first.link(after_no if place == "first" else after_yes, call=network, effect=("layer", index))
        else:
            for start in (first, later):
                start.link(after_command, call=network, effect=("layer", index))
    after_answer.link(later)

    def add_joiners(start: Node, target: Node, cost: int) -> None:
        joiners = phrases.edge()
        start.links.append(Link(joiners, effect=("joiner", None), border=word_start, cost=cost))
        for joiner in lexicon(language).joiners:
            phrases.read(joiners, joiner, in_list=True).links.append(Link(target, border=word_start))

    for end, target in ((after_command, later), (after_no, after_answer)):
        # With no joiner, two numbers in a row are one number.
        end.links.append(Link(target, border=word_start | NO_DIGIT, cost=CHAIN_COST))
        add_joiners(end, target, CHAIN_COST)
    add_joiners(after_yes, after_answer, CHAIN_COST)
    entry = Node()
    entry.link(first)
    add_joiners(entry, later, LEADING_JOINER_COST)  # after a pause, the next command may still begin with "and"
    return entry
