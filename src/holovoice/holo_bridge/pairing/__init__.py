"""Who may connect, and how a headset finds and comes to trust the server: tokens, certificate and discovery.

Start with `_authenticator.py`.
"""
