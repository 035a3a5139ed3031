"""Sample sentences of a vocabulary: enough to use every choice once, where listing them all would not end."""

from collections.abc import Iterator
from itertools import islice

from hassil.expression import Alternative, Expression, Group, ListReference, RuleReference, TextChunk

from holovoice.commands._definition import Block, NumberRange, Scope, Template

MAX_PER_SENTENCE = 5000


def examples(block: Block, sentence: Template) -> list[str]:
    """The first is the plainest."""
    texts = islice(_variants(sentence.expression, block.scope), MAX_PER_SENTENCE)
    return list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))


def _variants(expression: Expression, scope: Scope) -> Iterator[str]:
    match expression:
        case TextChunk():
            yield expression.original_text
        case Alternative():
            for item in expression.items[::-1] if expression.is_optional else expression.items:
                yield from _variants(item, scope)
        case Group():
            choices = [_variants(item, scope) for item in expression.items]
            plain = [next(each) for each in choices]
            yield "".join(plain)
            for i, others in enumerate(choices):
                yield from ("".join([*plain[:i], other, *plain[i + 1 :]]) for other in others)
        case RuleReference():
            yield from _variants(scope.rules[expression.rule_name].expression, scope)
        case ListReference():
            source = scope.find_list(expression)
            if isinstance(source, NumberRange):
                yield str(source.values[len(source.values) // 4])
            elif source:
                for template, _ in source.values:
                    yield from _variants(template.expression, scope)
