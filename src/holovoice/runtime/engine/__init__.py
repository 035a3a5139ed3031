"""What all the live sessions of one process share: the worker, overload control, handlers and the chat endpoint.

Start with `_engine.py`.
"""
