"""Tells whether an LLM judge can be trusted, and where each number came from."""
