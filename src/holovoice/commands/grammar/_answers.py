"""What may be said in answer to a question about a slot: its value, with the words that stand beside it."""

from collections.abc import Iterator

from hassil.expression import Alternative, Expression, Group, ListReference, RuleReference, Sequence, TextChunk

from holovoice.commands.definition._model import FreeText, SentenceBlock, Template, TemplateScope


def answers(block: SentenceBlock, slot: str) -> list[Template]:
    """The block must have compiled, so that its rules exist and end."""
    found: dict[tuple[str, str, str], Template] = {}
    for sentence in block.sentences:
        for before, reference, after in _uses(sentence.expression, block.scope, slot):
            if isinstance(block.scope.find_list(reference), FreeText):
                before = after = []
            leads = [TextChunk(" ".join(before[-count:]) + " ") for count in (1, 2) if before]
            units = [TextChunk(f" {word}") for word in after[:1]]
            expression = Sequence([_optional(leads), reference, _optional(units)])
            found[repr(leads), reference.list_name, repr(units)] = Template(expression, sentence.line)
    return list(found.values())


def _optional(choices: list[TextChunk]) -> Expression:
    return Alternative([TextChunk(""), *choices])


def _uses(
    expression: Expression, scope: TemplateScope, slot: str
) -> Iterator[tuple[list[str], ListReference, list[str]]]:
    if isinstance(expression, RuleReference):
        yield from _uses(scope.rules[expression.rule_name].expression, scope, slot)
    elif isinstance(expression, ListReference) and expression.slot_name == slot:
        yield [], expression, []
    elif isinstance(expression, Group):
        for i, item in enumerate(items := expression.items):
            if isinstance(expression, Sequence) and isinstance(item, ListReference) and item.slot_name == slot:
                yield _words(items[:i][::-1])[::-1], item, _words(items[i + 1 :])
            else:
                yield from _uses(item, scope, slot)


def _words(items: list[Expression]) -> list[str]:
    """Up to the first item that is not plain text. hassil gives each word an item of its own."""
    words: list[str] = []
    for item in items:
        if not isinstance(item, TextChunk):
            break
        words += filter(None, [item.original_text.strip()])
    return words
