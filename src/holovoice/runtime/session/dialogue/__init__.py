"""What an utterance leads to once it has been recognised: a command, a question, a reply or a rejection.

Start with `_manager.py`. `_questions.py` holds the open question, `_chat.py` the talk with a chat endpoint, and
`_vocabularies.py` the vocabularies that are active.
"""
