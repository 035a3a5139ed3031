"""Read Home Assistant's custom-sentence YAML."""

import re
from collections import ChainMap
from dataclasses import replace

from holovoice._position import Position, as_position
from holovoice.commands._definition import (
    STRICTNESS,
    Block,
    Definition,
    Mistake,
    NumberRange,
    Scope,
    ValueList,
)
from holovoice.commands._number_words import MAX_NUMBER
from holovoice.commands._template import parse_template, plain_template
from holovoice.commands._yaml import Value, parse_yaml, suggest

_Fields = dict[str, Value]
_NOTHING = Value("", 1)
_SCOPE_KEYS = ("lists", "expansion_rules")
_TOP_KEYS = ("language", "intents", "responses", "skip_words", "spoken_forms", "strictness", "settings")
_BLOCK_KEYS = ("sentences", "slots", "response", "metadata", "settings")
_UNSUPPORTED_BLOCK_KEYS = ("requires_context", "excludes_context", "required_keywords")
_RANGE_KEYS = ("from", "to", "step", "type", "fractions", "multiplier", "digits", "words", "words_language")
_FRACTIONS = {"halves": (5,), "tenths": tuple(range(1, 10))}


def read_sentences(text: str) -> Definition:
    top = parse_yaml(text).mapping("a vocabulary", _TOP_KEYS + _SCOPE_KEYS)
    intents = top.get("intents", _NOTHING).mapping("'intents'")
    if not intents:
        raise Mistake(top.get("intents", _NOTHING).line, "a vocabulary needs at least one intent under 'intents'")
    scope = _scope(top, Scope({}, {}))
    strictness = _strictness(top, STRICTNESS["medium"])
    responses = top.get("responses", _NOTHING).mapping("'responses'", ("intents", "errors"))
    replies = responses.get("intents", _NOTHING).mapping("'responses.intents'")
    for name, reply in replies.items():
        if name not in intents:
            raise Mistake(reply.line, f"a response for {name!r}, which is no intent{suggest(name, tuple(intents))}")
    blocks = []
    for name, intent in intents.items():
        fields = intent.mapping(f"intent {name!r}", ("data", "strictness", "urgent", "reply_position"))
        if not (data := fields.get("data", _NOTHING).items("'data'")):
            raise Mistake(intent.line, f"intent {name!r} needs 'data', a list of blocks that hold 'sentences'")
        own_replies = replies.get(name, _NOTHING).mapping(f"the responses of {name!r}, such as 'default: ...',")
        own = (_block(name, block, scope, own_replies, _strictness(fields, strictness)) for block in data)
        blocks += [replace(block, is_urgent=_is_urgent(fields), reply_position=_position(fields)) for block in own]
    spoken = top.get("spoken_forms", _NOTHING).mapping("'spoken_forms'")
    return Definition(
        language=_language(top),
        blocks=tuple(blocks),
        skip_words=_texts(top.get("skip_words", _NOTHING), "'skip_words'"),
        spoken_forms={name: _texts(forms, f"the spoken form of {name!r}") for name, forms in spoken.items()},
    )


def _texts(value: Value, what: str) -> tuple[str, ...]:
    return tuple(item.text(what) for item in value.items(what))


def _language(top: _Fields) -> str:
    if "language" not in top:
        return "en"
    text = top["language"].text("'language'")
    if not (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", text.strip().lower())):
        raise Mistake(top["language"].line, f"'language' must be a code such as en or de-CH, not {text!r}")
    return match[1]


def _strictness(fields: _Fields, inherited: float) -> float:
    if "strictness" not in fields:
        return inherited
    text = fields["strictness"].text("'strictness'").lower()
    if text in STRICTNESS:
        return STRICTNESS[text]
    if not re.fullmatch(r"0?\.\d+|0", text):
        cause = f"'strictness' must be low, medium, high or a number from 0 to below 1, not {text!r}"
        raise Mistake(fields["strictness"].line, cause)
    return float(text)


def _is_urgent(fields: _Fields) -> bool:
    if (text := fields.get("urgent", _NOTHING).text("'urgent'").lower()) not in ("true", "yes", "false", "no", ""):
        raise Mistake(fields["urgent"].line, f"'urgent' must be true or false, not {text!r}")
    return text in ("true", "yes")


def _position(fields: _Fields) -> Position | None:
    try:
        return as_position(fields["reply_position"].data()) if "reply_position" in fields else None
    except ValueError as error:
        raise Mistake(fields["reply_position"].line, f"'reply_position': {error}") from None


def _block(intent: str, block: Value, scope: Scope, replies: _Fields, strictness: float) -> Block:
    fields = block.mapping(f"a block of {intent!r}", _BLOCK_KEYS + _SCOPE_KEYS + _UNSUPPORTED_BLOCK_KEYS)
    for key in _UNSUPPORTED_BLOCK_KEYS:
        if key in fields:
            raise Mistake(fields[key].line, f"{key!r} is not supported")
    if not (sentences := fields.get("sentences", _NOTHING).items("'sentences'")):
        raise Mistake(block.line, f"a block of {intent!r} has no 'sentences'")
    key = fields["response"].text("'response'") if "response" in fields else "default"
    if key != "default" and key not in replies:
        raise Mistake(fields["response"].line, f"{intent!r} has no response {key!r}{suggest(key, tuple(replies))}")
    if key not in replies:
        for written, value in replies.items():
            if hint := suggest(written, (key,)):
                raise Mistake(value.line, f"{intent!r} has a response {written!r}{hint}")
    reply = replies.get(key, _NOTHING)
    return Block(
        intent=intent,
        sentences=tuple(parse_template(each.text("a sentence"), each.line) for each in sentences),
        scope=_scope(fields, scope),
        slots={name: value.data() for name, value in fields.get("slots", _NOTHING).mapping("'slots'").items()},
        response=reply.text("a response"),
        response_line=reply.line,
        strictness=strictness,
    )


def _scope(fields: _Fields, outer: Scope) -> Scope:
    rules = fields.get("expansion_rules", _NOTHING).mapping("'expansion_rules'")
    lists = fields.get("lists", _NOTHING).mapping("'lists'")
    if not rules and not lists:
        return outer
    own_rules = {name: parse_template(rule.text(f"rule <{name}>"), rule.line) for name, rule in rules.items()}
    own_lists = {name: _list(name, value) for name, value in lists.items()}
    return Scope(ChainMap(own_rules, dict(outer.rules)), ChainMap(own_lists, dict(outer.lists)))


def _list(name: str, value: Value) -> ValueList | NumberRange:
    fields = value.mapping(f"list {name!r}, with 'values' or 'range',", ("values", "range", "wildcard"))
    if "range" in fields and "values" in fields:
        raise Mistake(value.line, f"list {name!r} has both 'values' and 'range'")
    if "range" in fields:
        return _range(fields["range"])
    if "wildcard" in fields and "values" not in fields:
        raise Mistake(fields["wildcard"].line, f"list {name!r} is a wildcard, and free text is not supported")
    values = []
    for item in fields.get("values", _NOTHING).items("'values'"):
        if isinstance(item.content, str):
            is_number = type(item.data()) in (int, float) and str(item.data()) == item.content  # 1.10 is a name
            values.append((plain_template(item.content, item.line), item.data() if is_number else item.content))
            continue
        pair = item.mapping("a list value", ("in", "out", "context", "metadata"))
        if "in" not in pair:
            raise Mistake(item.line, "a list value needs 'in', the words to say")
        said = pair["in"].text("'in'")
        values.append((parse_template(said, pair["in"].line), pair["out"].data() if "out" in pair else said))
    if not values:
        raise Mistake(value.line, f"list {name!r} has no values")
    return ValueList(tuple(values))


def _range(value: Value) -> NumberRange:
    fields = value.mapping("'range'", _RANGE_KEYS)
    if "from" not in fields or "to" not in fields:
        raise Mistake(value.line, "'range' needs 'from' and 'to'")
    first, last, step = (_whole(fields[key], key) if key in fields else 1 for key in ("from", "to", "step"))
    if first > last:
        raise Mistake(fields["from"].line, f"'from' is {first}, which is more than 'to', {last}")
    if step < 1:
        raise Mistake(fields["step"].line, "'step' must be 1 or more")
    return NumberRange(
        values=range(first, last + 1, step),
        tenths=_FRACTIONS.get(_choice(fields, "fractions", tuple(_FRACTIONS)), ()),
        multiplier=fields["multiplier"].number("'multiplier'") if "multiplier" in fields else 1,
        kind=_choice(fields, "type", ("number", "percentage", "temperature")),
    )


def _whole(value: Value, key: str) -> int:
    number = value.number(repr(key))
    if number != int(number) or abs(number) > MAX_NUMBER:
        raise Mistake(value.line, f"{key!r} must be a whole number of at most nine digits")
    return int(number)


def _choice(fields: _Fields, key: str, choices: tuple[str, ...]) -> str:
    if key in fields and fields[key].text(repr(key)) not in choices:
        raise Mistake(fields[key].line, f"{key!r} must be one of {', '.join(choices)}")
    return fields.get(key, _NOTHING).text(repr(key))
